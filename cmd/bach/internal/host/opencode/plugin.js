// Passes OpenCode's events to bach, and bach's briefing to the model.
// `bach hooks install opencode` writes this file anew, so do not edit it.
import { spawnSync } from "node:child_process"

const [program, ...args] = ["bach", "hook", "opencode"]

// A project's copy of this file shares them with the user's, so that one is given.
const briefings = (globalThis[Symbol.for("bach.briefings")] ??= new Map())

function call(payload) {
  const options = { input: JSON.stringify(payload), encoding: "utf8", timeout: 3000, killSignal: "SIGKILL", windowsHide: true }
  let result = spawnSync(program, args, options)
  if (program !== "bach" && result.error && !result.pid) result = spawnSync("bach", args, options)
  return JSON.parse(result.stdout || "{}")
}

const quiet = (hook) => async (input, output) => {
  try {
    await hook(input, output)
  } catch {} // an error here would end the user's turn
}

export const Bach = async ({ directory, client }) => {
  // Events name little but their session, so what was last seen of it goes with them.
  const sessions = new Map()
  const known = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id)
  const top = (id) => (known(id).parent ? top(known(id).parent) : id)

  function send(id, payload) {
    const { info, message, text, busy } = known(id)
    const answer = call({ ...payload, cwd: directory, session_id: top(id), seen: { info, message, text, busy } })
    const context = answer.hookSpecificOutput?.additionalContext
    if (context?.startsWith("# News")) known(id).news = context // which lasts for one turn
    else if (context) briefings.set(id, context)
    return answer
  }

  // OpenCode tries again by itself after a usage limit, with no prompt. Another agent may have taken over since.
  async function retry(id) {
    known(id).retrying = false
    const { decision, reason } = send(id, { hook: "retry", input: { sessionID: id } })
    if (decision !== "block") return
    client.tui?.showToast({ body: { message: reason, variant: "warning", duration: 60000 } }).catch(() => {})
    // The abort waits for the request that this hook holds up, so it cannot be awaited to its end.
    await Promise.race([client.session.abort({ path: { id } }), new Promise((done) => setTimeout(done, 2000))])
  }

  // OpenCode has no event for a session that is continued.
  function start(id, output) {
    const session = known(id)
    if (session.parent || session.started) return
    session.started = session.open = true
    send(id, { hook: "start", input: { sessionID: id }, output })
  }

  // Takes note of an event, and reports whether bach needs it. Most come by the hundred.
  function note(session, type, { info, part, status }) {
    switch (type) {
      case "session.created":
      case "session.updated":
        session.info = info
        session.parent = info.parentID
        return false
      case "message.updated":
        if (info.role === "assistant" && !(info.time.created < session.message?.time.created)) session.message = info
        return false
      case "message.part.updated":
        if (part.tool === "task" && part.state.metadata?.sessionId) {
          const child = known(part.state.metadata.sessionId)
          child.parent = part.sessionID
          if (part.state.status === "running" && child.call !== part.callID) {
            child.call = part.callID
            return true
          }
        }
        if (part.type === "text" && part.time?.end) session.text = part
        return part === session.text || part.type === "step-finish" || part.state?.status === "error"
      case "session.status":
        session.busy = status.type !== "idle"
        if (status.type !== "busy") session.retrying = status.type === "retry"
        return status.type === "retry"
      case "session.compacted":
        session.started = false
        return true
    }
    return ["message.removed", "session.error", "session.idle"].includes(type)
  }

  return {
    event: quiet(({ event }) => {
      const id = event.properties.sessionID
      if (id && note(known(id), event.type, event.properties) && !known(id).parent) send(id, { hook: "event", event })
    }),
    "chat.message": quiet((input, output) => {
      Object.assign(known(input.sessionID), { news: undefined, retrying: false })
      start(input.sessionID, output)
      send(input.sessionID, { hook: "chat.message", input, output })
    }),
    "tool.execute.before": quiet((input, output) => {
      const runs = input.tool === "bash" || (input.tool === "background_process" && output.args.command)
      const writes = /^(write|edit|multiedit|patch|apply_patch)$/.test(input.tool)
      if (runs || writes) send(input.sessionID, { hook: "tool.execute.before", input: { ...input, args: output.args } })
    }),
    "tool.execute.after": quiet((input, output) => send(input.sessionID, { hook: "tool.execute.after", input, output })),
    "experimental.chat.system.transform": quiet(async ({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return
      start(sessionID)
      if (known(sessionID).retrying && !known(sessionID).parent) await retry(sessionID)
      for (const context of [briefings.get(sessionID), known(sessionID).news]) {
        if (context && !system.some((text) => text.includes(context))) system.push(context)
      }
    }),
    dispose: quiet(() => {
      for (const [id, session] of sessions) {
        if (session.open || session.info?.revert) send(id, { hook: "dispose", input: { sessionID: id } })
      }
    }),
  }
}
