// The route that `client.js` asks. Nothing on it enters the session log, which DSH uploads.
import { createHash, randomBytes, timingSafeEqual } from 'node:crypto'
import { identify } from './identity.js'
import { Resident } from './resident.js'

/** A process apart: looking at a large workspace must not hold up the hooks of the other one. */
class Viewer extends Resident {
  complain() {} // the page says so, and no evidence is lost
}

export function servePanel(ctx, resident) {
  ctx.inject(['connection', 'webServer'], web => {
    const viewer = new Viewer(resident)
    const find = sessionFinder(ctx)
    web.effect(() => () => viewer.close())

    async function answer(asked, locked) {
      try {
        const session = await find(asked?.session)
        if (!session) throw new Error('There is no such session.')
        if (!viewer.available()) throw new Error('Its Python process is not running.')
        const { locale, press } = asked
        const about = { session: identify(ctx, session), began: session.header.createdAt }
        return { ok: true, value: await viewer.ask('panel', { ...about, locale, press, locked }) }
      } catch ({ message }) {
        return { ok: false, error: { code: 'internal', message, details: {} } }
      }
    }

    if (web.connection.fetch) behindLogin(web, answer)
    else behindKey(web, answer)
  })
}

/** From DSH 0.2 on, the host checks the login cookie and the request's origin. */
function behindLogin({ connection }, answer) {
  connection.fetch.register({
    path: '/api/closeout.panel',
    methods: ['POST'],
    requestBody: 'buffered',
    async fetch(request) {
      const { rpcId, payload } = (await request.json().catch(() => null)) ?? {}
      return Response.json({ type: 'server-response', rpcId, result: await answer(payload, false) })
    },
  })
}

/** Earlier hosts keep other sites out, but no local program. So the buttons need a key. */
function behindKey({ connection, webServer }, answer) {
  const key = randomBytes(16).toString('hex')
  const digest = value => createHash('sha256').update(JSON.stringify([value])).digest()
  const fits = given => timingSafeEqual(digest(given), digest(key))
  const handle = (_endpoint, asked) => answer(asked, !fits(asked?.key))
  connection.rpc.handle('/closeout', handle, { authority: 'loopback' })
  const link = `http://127.0.0.1:${webServer.port}/#closeout=${key}`
  process.stderr.write(`closeout: to use the panel's buttons, open ${link}\n`)
}

/** The page names a session, never a directory. One that is only being read may not be loaded. */
function sessionFinder(ctx) {
  const stored = new Map()
  return async id => {
    const known = ctx.get('sessions').get(id) ?? stored.get(id)
    if (known) return known
    for (const entry of await ctx.get('sessionPersistence').list()) {
      const header = entry.header ?? entry
      stored.set(header.id, { id: header.id, header })
    }
    return stored.get(id)
  }
}
