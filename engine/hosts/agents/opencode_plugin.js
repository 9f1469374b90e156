// Gives OpenCode what the other hosts have built in: rules for one launch, and hooks in Claude Code's shape.
import { execFile } from "node:child_process"
import { readFileSync } from "node:fs"

const SETTINGS = "FLEET_COMMAND_OPENCODE"
const EVENTS = { busy: "Busy", idle: "Idle", retry: "StopFailure" }
const BLIP_MS = 30_000

export const FleetCommand = async ({ client }) => {
  if (!process.env[SETTINGS]) return {}
  const settings = JSON.parse(process.env[SETTINGS])
  return {
    config: async (config) => addRules(config, settings),
    // An OpenCode that the agent starts is not the member.
    "shell.env": async (_, { env }) => Object.assign(env, { [SETTINGS]: "" }),
    ...(settings.hooked && hooks(client, settings.resumed)),
  }
}

// Merging configuration files would replace a user's `"bash": "deny"` with our table. The last matching rule wins.
function addRules(config, { hooked, commands, unlisted, folders }) {
  const table = (rules) => (typeof rules === "string" ? { "*": rules } : rules)
  const own = table(config.permission ?? {})
  config.permission = {
    ...own,
    bash: { "*": unlisted, ...table(own["*"]), ...table(own.bash), ...commands },
    external_directory: { ...table(own.external_directory), ...folders },
  }
  if (hooked) return
  // Headless: it has one slot, and a refused call must not end its work.
  config.permission.task = "deny"
  config.experimental = { ...config.experimental, continue_loop_on_deny: true }
}

function callHook(event) {
  return new Promise((resolve, reject) => {
    const ended = (error, printed) => (error ? reject(error) : resolve(JSON.parse(printed || "{}")))
    const child = execFile(process.env.FLEET_COMMAND, ["hook", "opencode"], { maxBuffer: Infinity }, ended)
    child.stdin.end(JSON.stringify(event))
  })
}

function hooks(client, resumed) {
  const subagents = new Set()
  let reported = Promise.resolve()
  let status

  const shaped = (name, session, fields) => ({
    hook_event_name: name,
    ...(subagents.has(session) ? { agent_id: session } : { session_id: session }),
    ...fields,
  })
  // One at a time, or an older state could overwrite a newer one.
  const report = (...event) => {
    reported = reported.then(() => callHook(shaped(...event))).catch(logFailure)
  }
  const logFailure = (error) =>
    client.app.log({ body: { service: "fleet-command", level: "error", message: `${error}` } })

  const changed = (session, { type, message, attempt, next }) => {
    const own = subagents.has(session) ? undefined : session
    const blip = type === "retry" && attempt === 1 && next - Date.now() < BLIP_MS
    if (type === status || blip || (type === "idle" && !own)) return
    status = type
    report(EVENTS[type], own, { last_assistant_message: message })
  }

  const asked = (dialog, session, tool_name, command) =>
    report("PermissionRequest", session, { dialog, tool_name, tool_input: { command } })

  const listeners = {
    "session.created": ({ info }) => info.parentID && subagents.add(info.id),
    "session.status": (event) => changed(event.sessionID, event.status),
    "session.error": ({ sessionID, error }) =>
      error?.name !== "MessageAbortedError" &&
      report("StopFailure", sessionID, { last_assistant_message: error?.data?.message ?? error?.name }),
    "permission.asked": ({ id, sessionID, permission, patterns }) =>
      asked(id, sessionID, permission, patterns.join("; ")),
    "question.asked": ({ id, sessionID }) => asked(id, sessionID, "question"),
    "message.part.updated": ({ part }) =>
      part.tool === "task" &&
      ["completed", "error"].includes(part.state.status) &&
      report("PostToolUse", part.sessionID, { tool_name: part.tool, tool_use_id: part.callID }),
  }
  for (const closed of ["permission.replied", "question.replied", "question.rejected"])
    listeners[closed] = ({ requestID, sessionID }) => report("PostToolUse", sessionID, { dialog: requestID })

  if (resumed) {
    const parts = [{ type: "text", text: readFileSync(resumed.prompt, "utf8") }]
    client.session.promptAsync({ path: { id: resumed.session }, body: { parts } }).catch(logFailure)
  }

  return {
    event: async ({ event }) => void listeners[event.type]?.(event.properties),
    "tool.execute.before": async ({ tool, sessionID, callID }, { args }) => {
      await reported
      const fields = { tool_name: tool, tool_input: args, tool_use_id: callID }
      const decision = (await callHook(shaped("PreToolUse", sessionID, fields))).hookSpecificOutput
      if (decision?.permissionDecision === "deny") throw new Error(decision.permissionDecisionReason)
    },
  }
}
