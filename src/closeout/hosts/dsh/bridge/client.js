// The badge above DSH's input, and the panel that it opens. This runs in the browser, as one file.
// Python supplies every word and every button; React puts the words in as text.
window.__ModuleLoader__.load({
  id: 'dsh-closeout',
  factory(require) {
    const { createElement: h, useEffect, useId, useRef, useState } = require('react')

    const KEY = 'closeout.key'
    const RETRY_MS = 5000
    // DSH 0.2 has the first, earlier versions the second. See panel.js.
    const ROUTES = [
      ['/api', 'closeout.panel'],
      ['/closeout', 'panel'],
    ]

    function caller({ rpc }) {
      let route
      async function call(payload) {
        if (route) return rpc.call(...route, payload)
        const tries = ROUTES.map(async one => [one, await rpc.call(...one, payload)])
        const [found, result] = await Promise.any(tries)
        route = found
        return result
      }
      return async (session, press) => {
        const locale = document.documentElement.lang
        const result = await call({ session, press, locale, key: localStorage.getItem(KEY) })
        if (!result.ok) throw new Error(result.error.message)
        return result.value
      }
    }

    function takeKeyFromAddress() {
      const [, key] = /^#closeout=(\w+)$/.exec(location.hash) ?? []
      if (!key) return
      localStorage.setItem(KEY, key)
      history.replaceState(history.state, '', location.pathname + location.search)
    }

    /** The latest answer, and a function that asks again at once, with or without a press. */
    function useAnswer(ask, session) {
      const [answer, setAnswer] = useState()
      const refresh = useRef()
      useEffect(() => {
        let timer
        let latest = 0
        let pressing = false
        async function load(press) {
          if (pressing) return undefined
          clearTimeout(timer)
          if (document.hidden) return undefined
          const mine = (latest += 1)
          pressing = Boolean(press)
          const fresh = await ask(session, press).catch(() => undefined)
          if (mine !== latest) return undefined
          pressing = false
          // A verdict that can no longer be checked must not stay on show.
          setAnswer(old => fresh ?? (old?.view.panel.badge.length ? unreachable(old) : old))
          timer = setTimeout(poll, fresh?.pause ?? RETRY_MS)
          return fresh?.view.refusal
        }
        const poll = () => load()
        refresh.current = load
        document.addEventListener('visibilitychange', poll)
        poll()
        return () => {
          latest += 1
          clearTimeout(timer)
          document.removeEventListener('visibilitychange', poll)
        }
      }, [ask, session])
      return [answer, press => refresh.current(press)]
    }

    const unreachable = old => ({
      ...old,
      view: { ...old.view, panel: old.view.unreachable, locked: null },
    })

    const cell = (tag, { text, style }, props) => h(tag, { 'data-style': style, ...props }, text)
    const cells = (tag, list) => list.map((one, key) => cell(tag, one, { key }))

    function Button({ label, press, question, controls: { view, send }, about }) {
      const [asking, setAsking] = useState(false)
      const props = { type: 'button', 'aria-describedby': about }
      const onClick = () => (question && !asking ? setAsking(true) : send(press))
      function cancel() {
        setAsking(false)
        send()
      }
      return h(
        'div',
        { className: 'closeout-button', 'data-asking': asking },
        asking && cell('span', question, { role: 'alert' }),
        cell('button', label, { ...props, onClick, disabled: Boolean(view.locked) }),
        asking && cell('button', view.cancel, { ...props, onClick: cancel }),
      )
    }

    // A button that comes to mean something else is a new one: it loses focus and a first press.
    const buttons = (list, controls, about) =>
      list.map(one => h(Button, { ...one, controls, about, key: JSON.stringify(one.press) }))

    function Row({ mark, name, lines, buttons: list, controls }) {
      const id = useId()
      return h(
        'li',
        null,
        cell('span', mark, { className: 'closeout-mark' }),
        h('div', { id, className: 'closeout-text' }, cell('div', name), cells('p', lines)),
        buttons(list, controls, id),
      )
    }

    function Details({ controls, refusal, ...props }) {
      const { panel, locked } = controls.view
      const section = ({ heading, rows }) =>
        h(
          'section',
          { key: heading.text },
          cell('h3', heading),
          h('ul', null, ...rows.map(row => h(Row, { ...row, controls }))),
        )
      const remark = refusal ?? locked
      return h(
        'div',
        { className: 'closeout-panel', role: 'region', 'aria-label': 'closeout', ...props },
        h(
          'div',
          { className: 'closeout-body', tabIndex: 0 },
          panel.title.text && cell('h2', panel.title),
          panel.sections.map(section),
          cells('p', panel.notes),
        ),
        (remark || panel.buttons.length > 0) &&
          h(
            'footer',
            null,
            remark && cell('p', remark, { role: refusal ? 'alert' : undefined }),
            buttons(panel.buttons, controls),
          ),
      )
    }

    function Dock({ ask, sessionId }) {
      const [answer, refresh] = useAnswer(ask, sessionId)
      const [open, setOpen] = useState(false)
      const [refusal, setRefusal] = useState()
      const badge = useRef()
      const id = useId()
      if (!answer?.view.panel.badge.length) return null
      const { view, language } = answer

      async function send(press) {
        badge.current.focus() // the pressed button is about to go
        setRefusal(undefined)
        setRefusal(await refresh(press))
      }
      function toggle() {
        setOpen(!open)
        send()
      }
      function onKeyDown(event) {
        if (event.key !== 'Escape' || !open) return
        event.stopPropagation()
        toggle()
      }

      const state = { 'aria-expanded': open, 'aria-controls': open ? id : undefined }
      return h(
        'div',
        { className: 'closeout', lang: language, onKeyDown },
        h(
          'button',
          { className: 'closeout-badge', type: 'button', ref: badge, onClick: toggle, ...state },
          h('span', { 'aria-live': 'polite' }, cells('span', view.panel.badge)),
          !open && cell('span', view.panel.title, { className: 'closeout-goal' }),
        ),
        open && h(Details, { id, refusal, controls: { view, send } }),
      )
    }

    // The colours are DSH's own. Its green and amber are too light to read on white as they are.
    const STYLE = `
      .closeout {
        --ink: var(--dsw-alias-label-primary); --faint: var(--dsw-alias-label-secondary);
        --rule: 1px solid var(--dsw-alias-border-l2);
        --good: color-mix(in srgb, var(--dsw-alias-state-success-primary) 62%, var(--ink));
        --open: color-mix(in srgb, var(--dsw-alias-state-warn-primary) 62%, var(--ink));
        --bad: color-mix(in srgb, var(--dsw-alias-state-error-primary) 85%, var(--ink));
        display: flex; flex-direction: column; max-height: max(10rem, 100dvh - 20rem);
        box-sizing: border-box; flex: none; margin: 0 auto; overflow: hidden;
        width: calc(100% - 2 * var(--dsh-composer-side-clearance, 0px));
        max-width: var(--dsh-composer-card-max-width, 48rem);
        border: var(--rule); border-radius: 12px; background: var(--dsw-alias-bg-layer-1);
        color: var(--ink); font-size: 13px; line-height: 20px; overflow-wrap: anywhere;
      }
      .closeout :is(h2, h3, p, ul) { margin: 0; padding: 0; font: inherit; }
      .closeout :is(p, h3) { color: var(--faint); }
      .closeout [data-style=good] { color: var(--good); }
      .closeout [data-style=open] { color: var(--open); }
      .closeout :is([data-style=bad], footer [role=alert]) { color: var(--bad); }
      .closeout [data-style=faint] { color: var(--faint); }
      .closeout button { font: inherit; color: inherit; background: none; cursor: pointer; }
      .closeout button:hover:enabled { background: var(--dsw-alias-interactive-bg-hover); }
      .closeout :focus-visible {
        outline: 2px solid var(--dsw-alias-state-business-primary); outline-offset: -2px;
      }
      .closeout-badge {
        display: flex; align-items: center; gap: 12px; width: 100%; padding: 7px 14px;
        border: 0; border-radius: 11px; text-align: start;
      }
      .closeout-badge[aria-expanded=true] { border-radius: 11px 11px 0 0; }
      .closeout-badge [aria-live] { display: flex; flex-wrap: wrap; gap: 0 12px; }
      .closeout-badge [aria-live] > :first-child { font-weight: 600; }
      .closeout-badge::after {
        content: ''; flex: none; width: 5px; height: 5px; margin-inline-start: auto;
        border: solid var(--faint); border-width: 1.5px 0 0 1.5px; rotate: 45deg;
      }
      .closeout-badge[aria-expanded=true]::after { rotate: 225deg; }
      .closeout-goal {
        flex: 1; min-width: 0; overflow: hidden; text-overflow: ellipsis; white-space: nowrap;
        color: var(--faint);
      }
      .closeout-panel { display: flex; flex-direction: column; min-height: 0; }
      .closeout-body {
        display: grid; gap: 10px; overflow-y: auto; padding: 10px 14px; border-top: var(--rule);
      }
      .closeout h2 { font-size: 14px; font-weight: 600; }
      .closeout h3 { font-size: 12px; }
      .closeout li {
        display: flex; flex-wrap: wrap; align-items: start; gap: 4px 8px; padding: 3px 0;
      }
      .closeout-mark { width: 32px; white-space: nowrap; font-weight: 600; }
      .closeout-text { flex: 1; min-width: 0; }
      .closeout footer {
        display: flex; flex-wrap: wrap; align-items: center; justify-content: end; gap: 8px;
        padding: 8px 14px; border-top: var(--rule);
      }
      .closeout footer p { flex: 1 1 26em; }
      .closeout-button { display: flex; align-items: center; gap: 8px; }
      .closeout-button[data-asking=true] {
        box-sizing: border-box; width: 100%; padding-inline-start: 40px;
      }
      .closeout-button span { flex: 1; }
      .closeout-button button {
        flex: none; padding: 3px 14px; border-radius: 14px;
        border: 1px solid var(--dsw-alias-border-l3);
      }
      .closeout-button button:disabled { opacity: 0.45; cursor: not-allowed; }
    `

    function apply(ctx) {
      const ask = caller(ctx.connection)
      ctx.effect(() => {
        const style = Object.assign(document.createElement('style'), { textContent: STYLE })
        document.head.append(style)
        takeKeyFromAddress()
        addEventListener('hashchange', takeKeyFromAddress)
        return () => {
          style.remove()
          removeEventListener('hashchange', takeKeyFromAddress)
        }
      })
      const inject = shownSession => ({ shownSession })
      const slot = { name: 'conversation.input.dock', id: 'closeout', order: 5, inject }
      const Slot = ({ shownSession: id }) => h(Dock, { ask, sessionId: id, key: id })
      ctx.slots.inject(slot.name, () => ctx.slots.register(slot, Slot))
    }

    return { inject: ['slots', 'connection'], apply }
  },
})
