// Loaded beside the bridge by `closeout doctor` alone: says whether Python answers, and ends DSH.

export const name = 'closeout-probe'

export function apply(ctx) {
  async function probe() {
    await ctx.get('loader').await()
    const answer = await globalThis[Symbol.for('closeout.loaded')]?.hook('ping', {})
    if (answer) process.stdout.write('closeout answered\n')
  }

  probe().finally(() => ctx.get('appExit')(0))
}
