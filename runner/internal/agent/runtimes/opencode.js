// Sends OpenCode's events to Surehand, in the form of Claude Code's hooks. Whatever throws here stops the call.
import { resolve } from "node:path"

const workspace = process.env.SUREHAND_WORKSPACE

// OpenCode starts outside the workspace, so its tools need whole paths.
function anchor(tool, args) {
  if (args.filePath) args.filePath = resolve(workspace, args.filePath)
  if (tool === "grep" || tool === "glob") args.path = resolve(workspace, args.path ?? ".")
  if (args.patchText) {
    const header = /^(\s*\*\*\* (?:Add File|Update File|Delete File|Move to):)(.*)$/gm
    args.patchText = args.patchText.replace(header, (_, verb, path) => `${verb} ${resolve(workspace, path.trim())}`)
  }
  return args
}

async function hook(name, call, fields) {
  const event = { hook_event_name: name, session_id: call.sessionID, tool_name: call.tool, tool_use_id: call.callID, ...fields }
  const reply = await fetch(process.env.SUREHAND_SUPERVISOR + "/hook", { method: "POST", body: JSON.stringify(event), timeout: false })
  if (!reply.ok) throw new Error(await reply.text())
  const answer = (await reply.json()).hookSpecificOutput ?? {}
  if (answer.permissionDecision === "deny") throw new Error(answer.permissionDecisionReason)
  return answer
}

export const Surehand = async ({ directory }) => ({
  tool: {
    // This replaces OpenCode's own, which would keep a rewritten command in the conversation.
    bash: {
      description: "Run a command in a new bash at the repository's root, and get its output.",
      args: { command: { type: "string" }, timeout: { type: "integer", description: "Milliseconds. 120000 suits most commands." } },
      async execute(args, call) {
        const answer = await hook("PreToolUse", { ...call, tool: "bash" }, { tool_input: args, takes_result: true })
        return answer.result
      },
    },
  },
  async "experimental.chat.system.transform"(_, { system }) {
    system.forEach((text, i) => (system[i] = text.replaceAll(directory, () => workspace)))
  },
  "chat.message": (message) => hook("UserPromptSubmit", message),
  async "tool.execute.before"(call, { args }) {
    if (call.tool !== "bash") await hook("PreToolUse", call, { tool_input: anchor(call.tool, args) })
  },
  async "tool.execute.after"(call, result) {
    if (call.tool === "bash") return
    const { additionalContext } = await hook("PostToolUse", call, { tool_response: result.output })
    if (additionalContext) result.output += "\n\n" + additionalContext
  },
  async event({ event }) {
    const part = event.properties?.part
    if (part?.type === "tool" && part.state.status === "error") await hook("PostToolUseFailure", part, { error: part.state.error })
  },
})
