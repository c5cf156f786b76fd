// Which session is this, and whose?

const known = new WeakMap()

/** `parentSession` does not tell, since a user's fork has one too. */
export function isSubagent(session) {
  return session.header.origin === 'subagent' || session.header.delegationDepth > 0
}

/** The session as Python knows it. A subagent's `parent` is the user's session at the top. */
export function identify(ctx, session) {
  if (!known.has(session)) {
    const { cwd = process.cwd(), parentSession } = session.header
    const above = parentSession && ctx.get('sessions')?.get(parentSession)
    const top = (above && identify(ctx, above).parent) ?? parentSession
    known.set(session, { id: session.id, host: 'dsh', cwd, parent: isSubagent(session) ? top : null })
  }
  return known.get(session)
}

export function textOf(message) {
  return message.content.map(block => (block.type === 'text' ? block.text : '')).join('')
}
