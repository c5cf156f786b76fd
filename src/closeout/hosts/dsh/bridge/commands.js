// `/outcome` and `/contribute`.
import { verifiers } from './api.js'
import { catchUp } from './history.js'
import { identify, isSubagent, textOf } from './identity.js'

export async function serveCommands(ctx, resident) {
  const handlers = new Map()

  function offer(name, description) {
    const handler = async ({ agent, rawInput, signal }) => {
      try {
        await catchUp(ctx, resident, agent.session)
        const session = identify(ctx, agent.session)
        const request = { session, name, line: rawInput, verifiers: verifiers() }
        const { ok, text } = await resident.ask('command', request, signal)
        return { kind: ok ? 'success' : 'error', text }
      } catch (error) {
        return { kind: 'error', text: `closeout: ${error.message} Run \`closeout doctor\`.` }
      }
    }
    handlers.set(name, handler)
    // DSH uploads its session log, so what the user typed stays out of it.
    const input = { hint: '<command>, or --help' }
    const register = resident.shielded(({ commands }) => {
      commands.register({ name, description, input, recordInput: false, handler })
    })
    ctx.inject(['commands'], host => void register(host))
  }

  offer('outcome', 'State what the task must achieve, and see whether the evidence shows it')
  catchTypedCommands(ctx, resident, handlers)
  const { commands } = await resident.hello
  for (const [name, description] of Object.entries(commands)) offer(name, description)
}

/** The sdk and headless profiles have no way to send a command, so it arrives as a prompt. */
function catchTypedCommands(ctx, resident, handlers) {
  const fromUser = message => message.source.kind === 'user'

  function parse(message) {
    const [, name, rawInput] = /^\/([a-z]+)((?:\s.*)?)$/s.exec(textOf(message).trim()) ?? []
    return fromUser(message) && handlers.has(name) ? { name, rawInput } : undefined
  }

  const run = resident.shielded(async (agent, { name, rawInput }, signal) => {
    const logged = await ctx.get('commands')?.execute(agent, `/${name} ${rawInput}`, [], signal)
    const { kind, text } = logged?.result ?? (await handlers.get(name)({ agent, rawInput, signal }))
    const headless = ctx.get('headlessStartup')
    if (headless || !logged) {
      const plain = headless && !headless.json && kind === 'success'
      process[plain ? 'stdout' : 'stderr'].write(`${text}\n`)
    }
    return kind === 'success'
  })

  async function preStep({ agent, messages, step, signal }, next) {
    // A subagent's prompt is marked as the user's, but a model wrote it.
    const typed = isSubagent(agent.session) ? [] : messages.filter(parse)
    if (!typed.length) return next()
    const succeeded = []
    for (const message of typed) succeeded.push(await run(agent, parse(message), signal))
    const others = list => list.filter(message => !typed.some(({ id }) => id === message.id))
    if (step > 1 || others(messages).some(fromUser)) {
      const decision = await next()
      return decision.messages ? { ...decision, messages: others(decision.messages) } : decision
    }
    for (const notice of others(messages)) agent.inject(notice) // they wait for a real turn
    // With nothing to say the turn completes, and no model is asked. Headless exits 1 on a reject.
    return succeeded.every(Boolean) ? { kind: 'enter', messages: [] } : { kind: 'reject' }
  }

  ctx.on('agent/pre-step', preStep, { prepend: true })
}
