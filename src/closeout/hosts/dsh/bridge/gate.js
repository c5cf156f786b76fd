// Sends the agent back to work when Python says so.
import { randomUUID } from 'node:crypto'
import { identify, isSubagent } from './identity.js'

export function guardStops(ctx, resident) {
  async function stopping({ agent, turn, signal }) {
    const { session } = agent
    if (isSubagent(session)) return
    const text = await resident.hook('stopping', { session: identify(ctx, session), turn }, signal)
    if (!text) return
    // Each log format rejects the other's way of naming a plugin.
    const from =
      session.header.version >= 4 ? { kind: 'closeout' } : { kind: 'plugin', plugin: 'closeout' }
    agent.steer({
      id: randomUUID(),
      role: 'user',
      content: [{ type: 'text', text }],
      source: { ...from, form: 'notice', summary: 'acceptance criteria not met' },
    })
  }

  ctx.on('agent/turn-stopping', resident.shielded(stopping))
}
