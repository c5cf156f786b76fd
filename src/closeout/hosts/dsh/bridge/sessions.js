// Turns, token usage, closing messages and ratings. Streamed chunks stop here.
import { identify } from './identity.js'

export function observeSessions(ctx, resident) {
  const unopened = new WeakMap()

  function tell(session, { type, seq, time, surfaceOp }, data) {
    const event = { type, seq, time, surfaceOp, data }
    resident.notify('event', { session: identify(ctx, session), event })
  }

  function observe(session, event) {
    const { type, data } = event
    if (type === 'turn/start') {
      // A typed command also opens a turn. It becomes the agent's when it takes a step.
      unopened.set(session, event)
    } else if (type === 'step/start' && unopened.has(session)) {
      const start = unopened.get(session)
      unopened.delete(session)
      tell(session, start, start.data)
    } else if (type === 'turn/end' && !unopened.delete(session)) {
      tell(session, event, { turn: data.turn, reason: { kind: data.reason?.kind } })
    } else if (type === 'assistant/message') {
      tell(session, event, { usage: data.usage, message: outline(data.message) })
    } else if (type === 'feedback/message-put') {
      tell(session, event, { item: { messageId: data.item.messageId, rating: data.item.rating } })
    } else if (type === 'feedback/message-delete') {
      tell(session, event, data)
    }
  }

  ctx.on('session/event', resident.shielded(observe))
}

/** Without its reasoning or its calls' arguments. */
function outline({ id, source: { provider, model }, content }) {
  const blocks = content.map(({ type, text }) => (type === 'text' ? { type, text } : { type }))
  return { id, source: { provider, model }, content: blocks }
}
