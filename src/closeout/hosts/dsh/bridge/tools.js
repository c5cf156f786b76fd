// Shell calls, their background jobs, and the tools that write files. Others never reach Python.
import { resolve } from 'node:path'
import { identify } from './identity.js'

const SHELLS = new Set(['bash', 'pwsh'])
const WRITERS = new Set(['write', 'edit', 'str_replace_editor'])
// These can write without going through any of the above.
const OPAQUE = new Set(['run_code', 'terminal_send'])

export function observeTools(ctx, resident) {
  const started = new WeakSet()
  const usedShell = new WeakSet()
  const follow = followJobs(ctx, resident)

  const before = resident.shielded(exec => {
    const { name, arguments: args, agent, callId, signal } = exec
    const { session } = agent
    const about = { session: identify(ctx, session), at: Date.now(), call: callId }
    const here = ctx.get('workingDirectory')?.get(session) ?? about.session.cwd
    const at = path => (typeof path === 'string' ? resolve(here, path) : null)
    if (!SHELLS.has(name)) {
      if (args?.command === 'view') return undefined
      return resident.hook('writing', { ...about, path: at(args?.file_path ?? args?.path) }, signal)
    }
    if (typeof args?.command !== 'string') return undefined
    // Both kinds of shell have the same name. Only the one that starts afresh takes a directory.
    const persistent = !ctx.tools.get(name, agent)?.parameters?.properties?.workdir
    const shell = { tool: name, persistent, used: usedShell.has(agent) }
    if (persistent) usedShell.add(agent)
    started.add(exec)
    const cwd = (!persistent && at(args.workdir)) || here
    return resident.hook('started', { ...about, ...shell, command: args.command, cwd }, signal)
  })

  const after = resident.shielded(({ name, agent, callId, signal }, { isError, value, error }) => {
    const about = { session: identify(ctx, agent.session), call: callId }
    const result = isError ? { failure: error?.info?.code ?? '' } : { value }
    const shell = { tool: name, format: agent.session.header.version, cancelled: signal.aborted }
    const stored = resident.hook('ended', { ...about, at: Date.now(), ...shell, ...result }, signal)
    if (value?.jobId) follow(value.jobId, agent, about)
    return stored
  })

  ctx.on('tools/pre-execute', async (exec, next) => {
    const watched = SHELLS.has(exec.name) || WRITERS.has(exec.name) || OPAQUE.has(exec.name)
    if (watched && exec.agent) await before(exec)
    return next()
  })
  ctx.on('tools/post-execute', async (exec, result, next) => {
    if (started.delete(exec)) await after(exec, result)
    return next()
  })
}

/** Gives a function that reports a job's end, whether that is still to come or already past. */
function followJobs(ctx, resident) {
  const followed = new Map()

  const settle = resident.shielded(({ id, status, detail, output }) => {
    if (!followed.has(id) || status === 'running' || status === 'stopping') return undefined
    const { agent, about } = followed.get(id)
    followed.delete(id)
    // `readAt` leaves the model's place in the output alone. Before DSH 0.2 there is no such way.
    const kept = output && ctx.get('jobs').readAt(id, 0, agent.id)
    return resident.hook('settled', { ...about, at: Date.now(), status, detail, ...kept })
  })

  ctx.inject(['jobs'], ({ jobs }) => {
    if (!jobs.events) jobs.onJobDone(settle)
    else jobs.events.subscribe({ owners: 'all' }, e => e.type === 'settled' && settle(e.job))
  })

  return (id, agent, about) => {
    const jobs = ctx.get('jobs')
    followed.set(id, { agent, about })
    settle(jobs.get(id, jobs.events ? agent.id : agent))
  }
}
