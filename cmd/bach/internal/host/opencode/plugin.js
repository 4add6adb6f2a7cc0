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
  return JSON.parse(result.stdout || "{}").hookSpecificOutput?.additionalContext
}

const quiet = (hook) => async (input, output) => {
  try {
    hook(input, output)
  } catch {} // an error here would end the user's turn
}

export const Bach = async ({ directory }) => {
  // Events name little but their session, so what was last seen of it goes with them.
  const sessions = new Map()
  const known = (id) => sessions.get(id) ?? sessions.set(id, {}).get(id)
  const top = (id) => (known(id).parent ? top(known(id).parent) : id)

  function send(id, payload) {
    const { info, message, text, busy } = known(id)
    const briefing = call({ ...payload, cwd: directory, session_id: top(id), seen: { info, message, text, busy } })
    if (briefing) briefings.set(id, briefing)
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
      start(input.sessionID, output)
      send(input.sessionID, { hook: "chat.message", input, output })
    }),
    "tool.execute.before": quiet((input, output) => {
      const runs = input.tool === "bash" || (input.tool === "background_process" && output.args.command)
      const writes = /^(write|edit|multiedit|patch|apply_patch)$/.test(input.tool)
      if (runs || writes) send(input.sessionID, { hook: "tool.execute.before", input: { ...input, args: output.args } })
    }),
    "tool.execute.after": quiet((input, output) => send(input.sessionID, { hook: "tool.execute.after", input, output })),
    "experimental.chat.system.transform": quiet(({ sessionID }, { system }) => {
      if (!sessionID || system[0]?.startsWith("You are a title generator")) return
      start(sessionID)
      const briefing = briefings.get(sessionID)
      if (briefing && !system.some((text) => text.includes(briefing))) system.push(briefing)
    }),
    dispose: quiet(() => {
      for (const [id, session] of sessions) {
        if (session.open || session.info?.revert) send(id, { hook: "dispose", input: { sessionID: id } })
      }
    }),
  }
}
