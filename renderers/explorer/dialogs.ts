/** Questions and passing messages. */
import { button, element } from "./dom.js";

const TOAST_MS = 8000;

/** Resolves with whether `confirm` was chosen. Without one there is only a way to close. */
export function showDialog(title: string, body: HTMLElement, confirm?: string): Promise<boolean> {
  const dialog = element("dialog", "", element("h2", "", title), body);
  const accept = () => dialog.close("yes");
  const choices = [button(confirm ? "Cancel" : "Close", () => dialog.close())];
  if (confirm) choices.push(button(confirm, accept, "primary"));
  dialog.append(element("footer", "", ...choices));
  dialog.ariaLabel = title;
  body.addEventListener("keydown", (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    accept();
  });
  document.body.append(dialog);
  dialog.showModal();
  (body instanceof HTMLInputElement ? body : choices.at(-1))?.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue === "yes");
    });
  });
}

export function confirmThat(title: string, consequence: string, confirm: string): Promise<boolean> {
  return showDialog(title, element("p", "", consequence), confirm);
}

export async function askName(
  title: string,
  suggestion: string,
  confirm: string,
  label = "Name",
): Promise<string | undefined> {
  const input = element("input");
  input.value = suggestion;
  input.ariaLabel = label;
  const answer = showDialog(title, input, confirm);
  input.setSelectionRange(0, suggestion.replace(/\.\w+$/, "").length);
  return ((await answer) && input.value.trim()) || undefined;
}

export function toast(text: string): void {
  document.querySelector(".toast")?.remove();
  const message = element("div", "toast", text);
  message.role = "alert";
  document.body.append(message);
  setTimeout(() => message.remove(), TOAST_MS);
}
