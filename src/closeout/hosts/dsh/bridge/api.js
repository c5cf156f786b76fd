// `ctx.outcomeLoop`, for other plugins.

const METHODS = [
  'createContract',
  'createOrGetContract',
  'reviseContract',
  'addCriterion',
  'getContract',
  'listContracts',
  'recordEvidence',
  'recordDecisionEvidence',
  'verify',
  'setDisposition',
  'getOutcome',
  'previewExport',
  'exportJsonl',
  'listExports',
  'deleteOutcome',
]
// These mean that the request was refused. Any other is a fault, and is raised.
const REFUSALS = new Set([
  'invalid-input',
  'contract-not-found',
  'contract-revision-conflict',
  'criterion-not-found',
  'policy-denied',
  'permission-denied',
  'export-approval-invalid',
  'plugin-disposed',
])

const registered = new Map()

/** The strength of each verifier, by id. */
export function verifiers() {
  const strength = ({ producesStrength }) => (producesStrength === 'medium' ? 'medium' : 'strong')
  return Object.fromEntries([...registered].map(([id, verifier]) => [id, strength(verifier)]))
}

export function provideApi(ctx, resident) {
  async function call(name, ...args) {
    const { signal, sessionId } = args[0] ?? {}
    try {
      const cwd = ctx.get('sessions')?.get(sessionId)?.header.cwd ?? process.cwd()
      const request = { name, args, cwd, verifiers: verifiers() }
      return { ok: true, value: await resident.ask('api', request, signal) }
    } catch (error) {
      // Only an argument that JSON cannot hold fails without a code.
      const { code = 'invalid-input', message } = error
      if (REFUSALS.has(code)) return { ok: false, error: { code, message } }
      throw Object.assign(new Error(message), { code: 'storage-error' })
    }
  }

  resident.handlers.set('verifier', async ({ id, ticket, input }) => {
    const limits = [AbortSignal.timeout(input.config.commandTimeoutMs), resident.signalOf(ticket)]
    const { fact } = await registered.get(id).run(input, AbortSignal.any(limits.filter(Boolean)))
    return fact
  })
  ctx.effect(() => () => registered.clear())

  const methods = METHODS.map(name => [name, (...args) => call(name, ...args)])
  ctx.provide('outcomeLoop', { ...Object.fromEntries(methods), registerVerifier })
}

function registerVerifier(verifier) {
  const { id, run } = verifier
  if (typeof id !== 'string' || typeof run !== 'function') {
    throw new TypeError('A verifier needs a string `id` and a function `run`.')
  }
  if (registered.has(id)) throw new Error(`A verifier named ${id} is registered already.`)
  registered.set(id, verifier)
  return () => void (registered.get(id) === verifier && registered.delete(id))
}
