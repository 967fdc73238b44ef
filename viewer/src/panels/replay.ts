// Getting the log out of the page, and the commands that replay it.

import { type Reproduction, unpack } from "../data";
import { button, byId, make } from "../dom";

function commandBox(command: string): HTMLElement {
  const code = make("code", "", command);
  const copy = button("Copy", () => {
    // Where the clipboard is denied, the command is at least selected.
    getSelection()?.selectAllChildren(code);
    navigator.clipboard?.writeText(command).catch(() => undefined);
  });
  return make("div", "command", code, copy);
}

/** The command that writes a page which ends at a line, and so has its step. */
export function commandUpTo({ command }: Reproduction, line: number): HTMLElement {
  return commandBox(`${command} --until ${line} --html line-${line}.html`);
}

async function download(attachment: HTMLElement, name: string): Promise<void> {
  // With a type that it knows, a browser may change the name's ending.
  const file = new Blob([await unpack(attachment)], { type: "application/octet-stream" });
  const href = URL.createObjectURL(file);
  Object.assign(make("a", ""), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function showReplay({ name, command, until, engine, is_partial }: Reproduction): void {
  const attachment = byId("attachment");
  const isHeld = attachment.textContent !== "";
  byId("download").hidden = !isHeld;
  byId("download").addEventListener("click", () => download(attachment, name));
  const hint = (...parts: (Node | string)[]) => make("p", "dim", ...parts);
  const panel = byId("replay");
  panel.append(
    hint(`To replay it, ${isHeld ? "download the log" : `ask the sender for ${name}`} and run:`),
    commandBox(until === null ? command : `${command} --until ${until}`),
  );
  if (engine !== null)
    panel.append(
      hint(
        "Replace ENGINE with the command that starts your copy of the engine. The sender ran ",
        make("code", "", engine),
      ),
    );
  else if (command.includes(" --engine "))
    panel.append(hint("It starts the sender's engine command, so read it first. Run it in the engine's folder."));
  if (is_partial) panel.append(hint("The log came from a stream. The download ends about where the replay stopped."));
}
