// Connects DSH to closeout's resident Python process. Nothing is decided on this side: each module
// passes one of DSH's extension points on, and sees to it that a fault of ours stays ours.
import { provideApi } from './api.js'
import { serveCommands } from './commands.js'
import { offerConfirmation } from './confirm.js'
import { guardStops } from './gate.js'
import { fillGaps } from './history.js'
import { servePanel } from './panel.js'
import { projectSummary } from './projection.js'
import { Resident } from './resident.js'
import { observeSessions } from './sessions.js'
import { observeTools } from './tools.js'

export const name = 'closeout'
export const inject = ['tools', 'systemPrompt']

const WEB = [servePanel, projectSummary]
// Each is called as `part(ctx, resident)`. What depends on Python's greeting awaits `resident.hello`.
const PARTS = {
  ledger: [observeSessions, observeTools, fillGaps, serveCommands, guardStops, provideApi, ...WEB],
  confirm: [offerConfirmation],
}
const LOADED = Symbol.for('closeout.loaded')

export async function apply(ctx, config) {
  // Installed by both routes, it would count every call twice.
  if (globalThis[LOADED]) return
  const resident = (globalThis[LOADED] = new Resident(config ?? {}))
  ctx.effect(() => () => {
    delete globalThis[LOADED]
    return resident.close()
  })
  const greeted = resident.shielded(() => resident.greet())()
  for (const part of PARTS[config?.only] ?? Object.values(PARTS).flat()) {
    resident.shielded(part)(ctx, resident)
  }
  await greeted
}
