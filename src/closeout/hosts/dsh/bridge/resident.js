// The Python process, and JSON lines in both directions: `{id?, method, params}` is answered by
// `{id, result}` or `{id, error: {code, message}}`.
import { spawn } from 'node:child_process'
import { homedir } from 'node:os'
import { until, within } from './waiting.js'

const DEADLINE_MS = 15_000
const LONGEST_PAUSE_MS = 300_000
// What DSH hides from its own shell, and what could make Python import from the workspace.
const WITHHELD = /KEY|PASSWORD|SECRET|TOKEN|^PYTHON/i

export class Fault extends Error {
  constructor(code, message) {
    super(message)
    this.code = code
  }
}

export class Resident {
  /** Python's first answer: what to offer. It stays pending for as long as Python is missing. */
  hello = new Promise(resolve => (this.greeted = resolve))
  /** What Python may call on this side, by method name. */
  handlers = new Map()
  /** Rises whenever Python may have missed something. */
  gaps = 0
  closed = false
  #child
  #pending = new Map()
  #lastId = 0
  #failures = 0
  #failedAt = 0
  #complained = false

  constructor({ command = ['closeout'], home, deadlineMs = DEADLINE_MS }) {
    Object.assign(this, { command, home, deadlineMs })
  }

  /** Starts Python. Resolves once it has answered, failed or missed the deadline. */
  greet() {
    return this.hook('hello', {})
  }

  /**
   * For the agent's path: never rejects, and gives `undefined` if there is no answer in time.
   * A late process is ended, because a snapshot taken after the agent moved on would be false.
   */
  async hook(method, params, signal) {
    if (!this.available()) return undefined
    const child = this.#child
    const overdue = () => this.#lose(child, `no answer in ${this.deadlineMs} ms`)
    const answer = this.#request(method, params).catch(error => this.complain(error))
    return until(signal, within(this.deadlineMs, answer, overdue))
  }

  /** Tells Python something, in order with the hooks, and waits for nothing. */
  notify(method, params) {
    if (this.available()) this.#send({ method, params })
  }

  /**
   * For what the user or a plugin asks. It may take long (`verify --run`), so the process must
   * only keep answering pings. `signal` ends the checks that it runs. Rejects with a `Fault`.
   */
  async ask(method, params, signal) {
    if (this.closed) throw new Fault('plugin-disposed', 'closeout has been shut down.')
    if (!this.#child) this.#start()
    const answer = this.#request(method, params, signal)
    const id = this.#lastId
    const cancel = () => this.notify('cancel', id)
    if (signal?.aborted) cancel()
    signal?.addEventListener('abort', cancel)
    const pings = setInterval(() => this.hook('ping', {}), this.deadlineMs)
    return answer.finally(() => {
      clearInterval(pings)
      signal?.removeEventListener('abort', cancel)
    })
  }

  signalOf(requestId) {
    return this.#pending.get(requestId)?.signal
  }

  /** Whether Python runs. It is restarted at once twice, and then after ever longer pauses. */
  available() {
    const pause = this.#failures <= 2 ? 0 : Math.min(2 ** this.#failures * 1000, LONGEST_PAUSE_MS)
    if (!this.#child && !this.closed && Date.now() >= this.#failedAt + pause) this.#start()
    if (!this.#child) this.gaps += 1
    return Boolean(this.#child) && !this.closed
  }

  /** Wraps a listener, since DSH would show the model whatever it throws. */
  shielded(listener) {
    return async (...args) => {
      try {
        return await listener(...args)
      } catch (error) {
        return this.complain(error)
      }
    }
  }

  /** Tells the user, once. Standard output may be the SDK's protocol channel. */
  complain(error) {
    this.gaps += 1
    if (this.#complained || this.closed) return
    this.#complained = true
    process.stderr.write(
      `closeout: ${error.message} The agent carries on, but evidence may be missing. ` +
        'Run `closeout doctor`.\n',
    )
  }

  /** Lets Python store what it has been told, then ends it. */
  async close() {
    this.closed = true
    const child = this.#child
    if (!child) return
    const timer = setTimeout(() => child.kill('SIGKILL'), Math.min(this.deadlineMs, 3000))
    await new Promise(resolve => child.once('exit', resolve).once('error', resolve).stdin.end())
    clearTimeout(timer)
  }

  #start() {
    const env = Object.fromEntries(Object.entries(process.env).filter(([k]) => !WITHHELD.test(k)))
    if (this.home) env.CLOSEOUT_HOME = this.home
    const [program, ...words] = this.command
    // Not from the workspace: Windows looks for a program in the current directory first.
    const child = spawn(program, [...words, 'serve', 'dsh'], {
      cwd: homedir(),
      env,
      windowsHide: true,
    })
    this.#child = child
    let unread = ''
    let lastWords = ''
    child.on('error', error => this.#lose(child, error.message))
    child.on('close', (code, signal) => {
      const cause = lastWords.trim().split('\n').at(-1)
      this.#lose(child, cause || (signal ? `signal ${signal}` : `exit ${code}`))
    })
    child.stdin.on('error', () => {}) // `close` follows, and knows the cause
    child.stderr.setEncoding('utf8').on('data', text => (lastWords = (lastWords + text).slice(-2000)))
    child.stdout.setEncoding('utf8').on('data', text => {
      const lines = text.split('\n')
      lines[0] = unread + lines[0]
      unread = lines.pop()
      for (const line of lines) if (child === this.#child) this.#receive(line)
    })
    if (this.#failedAt) this.greet()
  }

  #lose(child, cause) {
    if (child !== this.#child) return
    this.#child = undefined
    child.kill('SIGKILL')
    if (Date.now() - this.#failedAt > 2 * LONGEST_PAUSE_MS) this.#failures = 0
    this.#failures += 1
    this.#failedAt = Date.now()
    const fault = new Fault('storage-error', `Its Python process is not running (${cause}).`)
    for (const { reject } of this.#pending.values()) reject(fault)
    this.#pending.clear()
    this.complain(fault)
  }

  #send(message) {
    this.#child?.stdin.write(`${JSON.stringify(message, wellFormed)}\n`)
  }

  #request(method, params, signal) {
    return new Promise((resolve, reject) => {
      const id = (this.#lastId += 1)
      this.#send({ id, method, params })
      this.#pending.set(id, { method, signal, resolve, reject })
    })
  }

  #receive(line) {
    let message
    try {
      message = JSON.parse(line)
    } catch {
      return // something in Python's start-up printed before it took over its output
    }
    const { id, method, params, result, error } = message ?? {}
    if (method) return void this.#serve(id, method, params)
    const waiting = this.#pending.get(id)
    this.#pending.delete(id)
    if (error && !waiting) this.complain(error)
    else if (error) waiting.reject(new Fault(error.code, error.message))
    else if (waiting?.method === 'hello') this.greeted(result)
    waiting?.resolve(result)
  }

  async #serve(id, method, params) {
    const child = this.#child
    const reply = body => child === this.#child && this.#send({ id, ...body })
    try {
      reply({ result: await this.handlers.get(method)(params) })
    } catch (error) {
      reply({ error: { code: 'host-error', message: String(error?.message ?? error) } })
    }
  }
}

/** Output that was cut inside a character holds half a surrogate pair, which is not valid JSON. */
function wellFormed(_key, value) {
  return typeof value === 'string' ? value.toWellFormed() : value
}
