// The session projection `outcome-loop/summary`. DSH folds it synchronously, so Python cannot.
// It counts what the log holds, and is no evidence.

const START = {
  stateVersion: 1,
  turn: 0,
  lastTurnReason: null,
  steps: 0,
  toolCalls: 0,
  toolErrors: 0,
  lastExitCode: null,
  latestUserMessageSeq: null,
}
const EXIT_MARKER = /^\[exit code: (-?\d{1,10})\]$/gm

export function projectSummary(ctx) {
  ctx.inject(['sessionProjections'], host => {
    const schema = { parse: value => value }
    const view = state => state
    const remove = host.sessionProjections.register({
      key: 'outcome-loop/summary',
      stateVersion: START.stateVersion,
      init: () => START,
      apply: fold,
      ...{ stateSchema: schema, wire: { viewSchema: schema, view } }, // DSH 0.2
      ...{ schema, view }, // earlier
    })
    // Nobody reads it in a headless run, which may announce itself only after this point.
    host.inject(['headlessStartup'], () => void remove())
  })
}

function fold(state, { type, seq, data, surfaceOp }) {
  if (surfaceOp?.op === 'replace') return state // pruning writes an old result again
  switch (type) {
    case 'turn/start':
      return { ...state, turn: data.turn }
    case 'turn/end':
      return { ...state, lastTurnReason: data.reason?.kind ?? null }
    case 'step/start':
      return { ...state, steps: state.steps + 1 }
    case 'tool/call':
      return { ...state, toolCalls: state.toolCalls + 1 }
    case 'tool/result':
      return {
        ...state,
        toolErrors: state.toolErrors + (data.error ? 1 : 0),
        lastExitCode: exitCode(data.message) ?? state.lastExitCode,
      }
    case 'user/message':
      return data.source?.kind === 'user' ? { ...state, latestUserMessageSeq: seq } : state
    default:
      return state
  }
}

/** The last marker, since DSH's own follows any that the command printed. */
function exitCode(message) {
  const blocks = (message?.content ?? []).flatMap(block => block.content ?? block)
  const text = blocks.map(block => block.text ?? '').join('\n')
  const marker = [...text.matchAll(EXIT_MARKER)].at(-1)
  return marker && Number(marker[1])
}
