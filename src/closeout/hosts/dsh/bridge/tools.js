// Shell calls, their background jobs, and the tools that write files. Others never reach Python.
import { resolve } from 'node:path'
import { identify } from './identity.js'

const SHELLS = new Set(['bash', 'pwsh'])
const WRITERS = new Set(['write', 'edit', 'str_replace_editor'])
// These can write without going through any of the above.
const OPAQUE = new Set(['run_code', 'terminal_send'])

export function observeTools(ctx, resident) {
  const awaited = new WeakSet()
  const usedShell = new WeakSet()
  const follow = followJobs(ctx, resident)

  const before = resident.shielded(async exec => {
    const { name, arguments: args, agent, callId, signal } = exec
    const { session } = agent
    const about = { session: identify(ctx, session), at: Date.now(), call: callId }
    const here = ctx.get('workingDirectory')?.get(session) ?? about.session.cwd
    const at = path => (typeof path === 'string' ? resolve(here, path) : null)
    function report(method, facts) {
      const answer = resident.hook(method, { ...about, ...facts }, signal)
      if (!exec.parent) flushEarly(ctx, session)
      return answer
    }

    if (!SHELLS.has(name)) {
      const path = at(args?.file_path ?? args?.path)
      if (args?.command !== 'view') await report('writing', { path })
    } else if (typeof args?.command === 'string') {
      // Both kinds of shell have the same name. Only the one that starts afresh takes a directory.
      const persistent = !ctx.tools.get(name, agent)?.parameters?.properties?.workdir
      const shell = { tool: name, persistent, used: usedShell.has(agent) }
      if (persistent) usedShell.add(agent)
      const cwd = (!persistent && at(args.workdir)) || here
      const wanted = await report('started', { ...shell, command: args.command, cwd })
      if (wanted !== false) awaited.add(exec)
    }
  })

  const after = resident.shielded(({ name, agent, callId, signal }, { isError, value, error }) => {
    const about = { session: identify(ctx, agent.session), call: callId }
    const result = isError ? { failure: error?.info?.code ?? '' } : { value }
    const shell = { tool: name, format: agent.session.header.version, cancelled: signal.aborted }
    const stored = resident.hook('ended', { ...about, at: Date.now(), ...shell, ...result }, signal)
    if (value?.jobId) follow(value.jobId, agent, about)
    return stored
  })

  // Later than `tools/pre-execute`, after which the user may take long to approve the call.
  async function dispatching(exec, next) {
    const watched = SHELLS.has(exec.name) || WRITERS.has(exec.name) || OPAQUE.has(exec.name)
    if (watched && exec.agent) await before(exec)
    return next()
  }

  resident.notify('prepare', {})
  ctx.on('tools/execute', dispatching, { prepend: true })
  ctx.on('tools/post-execute', async (exec, result, next) => {
    if (awaited.delete(exec)) await after(exec, result)
    return next()
  })
}

/** DSH syncs its log to disk before it runs a top-level call. Begun now, that overlaps our wait. */
async function flushEarly(ctx, session) {
  try {
    await ctx.get('sessions').flush(session)
  } catch {
    // DSH's own attempt meets the same fault, and reports it.
  }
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
