// The confirmation tool and its prompt section. Python supplies the words and the schema.
import { identify } from './identity.js'

const AFTER_TOOL_GUIDANCE = 3500

export async function offerConfirmation(ctx, resident) {
  const { tool, section } = await resident.hello
  ctx.tools.register({
    ...tool,
    output: {
      schema: { type: 'string' },
      render: (_args, text) => [{ type: 'text', text }],
    },
    execute: (args, { agent }) =>
      resident.ask('confirm', { session: identify(ctx, agent.session), args }),
  })
  ctx.systemPrompt.section({ ...section, order: AFTER_TOOL_GUIDANCE })
}
