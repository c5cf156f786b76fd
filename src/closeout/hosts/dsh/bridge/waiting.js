// DSH puts no limit on a hook, not even when the user cancels.

/** The promise's value or, if it is late, that of `overdue()`. */
export function within(ms, promise, overdue = () => undefined) {
  return new Promise((resolve, reject) => {
    let pending = true
    // Timers run before input is read, so an answer may be waiting if DSH itself was busy.
    const timer = setTimeout(() => setImmediate(() => pending && resolve(overdue())), ms)
    promise.then(resolve, reject).finally(() => {
      pending = false
      clearTimeout(timer)
    })
  })
}

/** The promise's value, or `undefined` as soon as the user cancels. */
export function until(signal, promise) {
  if (!signal) return promise
  if (signal.aborted) return undefined
  return new Promise(resolve => {
    const cancel = () => resolve(undefined)
    signal.addEventListener('abort', cancel, { once: true })
    promise.then(resolve).finally(() => signal.removeEventListener('abort', cancel))
  })
}
