// Loaded beside the bridge by `closeout doctor` alone: says whether Python answers, and ends DSH.

export const name = 'closeout-probe'

export function apply(ctx) {
  async function probe() {
    await ctx.get('loader').await()
    const resident = globalThis[Symbol.for('closeout.loaded')]
    const answer = await resident?.hook('ping', {})
    await resident?.close()
    if (answer) await new Promise(done => process.stdout.write('closeout answered\n', done))
  }

  // Not by `appExit`: DSH may still be starting its file watchers, which would then keep it alive.
  probe()
    .catch(error => console.error(error))
    .finally(() => process.exit(0))
}
