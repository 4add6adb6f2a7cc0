// Written by bach hooks install. It passes events to bach hook pi, and its briefing to the model.
import { spawnSync } from "node:child_process";

const { programs, args, events, timeout } = SETTINGS;

function ask(payload) {
  const options = { input: JSON.stringify(payload), encoding: "utf8", timeout, killSignal: "SIGKILL", windowsHide: true };
  for (const program of programs) {
    const { pid, stdout } = spawnSync(program, args, options);
    if (pid) return JSON.parse(stdout).hookSpecificOutput?.additionalContext;
  }
}

export default function (pi) {
  let waiting; // a briefing, until a turn starts
  let reply; // the turn's last, which the event for its end lacks

  const on = (name, handle) =>
    pi.on(name, (event, ctx) => {
      try {
        return handle(event, ctx);
      } catch {} // pi must work without bach
    });

  function pass(event, ctx) {
    if (event.type === "tool_result" && event.toolName !== "write" && event.toolName !== "edit") return;
    if (event.type === "tool_call" && !/^(bash|powershell|write|edit)$/.test(event.toolName)) return;
    // Only these fields go: others hold file contents, images or the system prompt.
    const { type, reason, text, source, streamingBehavior, toolName, toolCallId, input, isError, aborted } = event;
    const content = ask({
      event: {
        type, reason, text, source, streamingBehavior, toolName, toolCallId, isError, aborted,
        input: input && { path: input.path, command: input.command },
        message: type === "agent_settled" ? reply : undefined,
      },
      ctx: { cwd: ctx.cwd, mode: ctx.mode, sessionId: ctx.sessionManager.getSessionId(), sessionFile: ctx.sessionManager.getSessionFile() },
    });
    if (!content) return;
    const kept = content.startsWith("# News") && waiting ? waiting.content + "\n" : "";
    waiting = { customType: "bach", content: kept + content, display: false };
    if (ctx.isIdle()) return;
    // A message that steers goes into the next request, but makes one if none was coming.
    pi.sendMessage(take(), { triggerTurn: Boolean(event.willRetry) || reply?.stopReason === "toolUse" });
  }

  function take() {
    const message = waiting;
    waiting = undefined;
    return message;
  }

  for (const name of events) on(name, pass);
  on("message_end", ({ message }) => {
    if (message.role === "assistant") reply = message;
  });
  on("session_shutdown", ({ reason }) => {
    if (waiting && reason === "reload") pi.sendMessage(take(), { deliverAs: "nextTurn" });
  });
  on("before_agent_start", () => {
    reply = undefined;
    return waiting && { message: take() };
  });
}
