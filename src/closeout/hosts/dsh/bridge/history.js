// Fills gaps from the session's log: what happened before closeout was there, or while it was down.
import { identify } from './identity.js'
import { within } from './waiting.js'

// For each session, the count of gaps at which Python knew all of it.
const complete = new WeakMap()

export function fillGaps(ctx, resident) {
  ctx.on('session/event', (session, { type, data }) => {
    if (type === 'turn/start' && data.turn === 1) complete.set(session, resident.gaps)
  })
  ctx.on('agent/turn-stopping', ({ agent }) => catchUp(ctx, resident, agent.session))
}

/** Never rejects. Reading a log claims nothing about the present, so it may finish late. */
export function catchUp(ctx, resident, session) {
  if (complete.get(session) === resident.gaps || !resident.available()) return undefined
  const replay = resident.shielded(async () => {
    const path = ctx.get('sessionPersistence')?.locate?.(session.header)?.path
    const { gaps } = resident
    await ctx.get('sessions').flush(session)
    if (path) await resident.ask('replay', { session: identify(ctx, session), path })
    complete.set(session, gaps)
  })
  return within(resident.deadlineMs, replay())
}
