/** What is wrong apart from the file on show. Unlike a toast, it stays until it is put right. */
import { useToken } from "./connection.js";
import { askName } from "./dialogs.js";
import { button, element } from "./dom.js";
import type { NotebookFile } from "./notebook-file.js";

const NEW_TOKEN = "The server was started again with a new token, so this page can neither run nor save.";

interface AlertEvents {
  readonly open: (path: string) => Promise<void>;
  readonly onNewToken: () => void;
}

export class Alerts {
  readonly element = element("div", "alerts");
  private shown = "";

  constructor(private readonly events: AlertEvents) {
    this.element.role = "alert";
  }

  show(hiddenFiles: readonly NotebookFile[], isTokenRefused: boolean): void {
    const unsaved = hiddenFiles.filter(({ trouble, isDirty }) => trouble && isDirty);
    const banners = unsaved.map((file) => {
      const text = element("span", "", `${file.path} is not saved: ${file.trouble?.reason}.`);
      const reveal = button("Show it", () => this.events.open(file.path));
      return element("div", "banner", text, reveal);
    });
    if (isTokenRefused) {
      const reconnect = button("Enter its URL", () => this.askForToken(), "primary");
      banners.unshift(element("div", "banner", element("span", "", NEW_TOKEN), reconnect));
    }
    const shown = banners.map(({ textContent }) => textContent).join();
    if (shown !== this.shown) this.element.replaceChildren(...banners);
    this.shown = shown;
  }

  private async askForToken(): Promise<void> {
    const answer = await askName("The URL that the server printed", "", "Connect", "URL");
    if (!answer) return;
    useToken(URL.canParse(answer) ? (new URL(answer).searchParams.get("token") ?? "") : answer);
    this.events.onNewToken();
  }
}
