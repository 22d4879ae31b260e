/** The page's way to its server. */
import { Drive, ServerConnection } from "@jupyterlab/services";

export const serverSettings = ServerConnection.makeSettings({
  baseUrl: `${location.origin}/`,
  wsUrl: `ws://${location.host}/`,
  token: new URLSearchParams(location.search).get("token") ?? "",
  appendToken: true,
});

export const drive = new Drive({ serverSettings });

/** For all requests from now on, and for a reload. */
export function useToken(token: string): void {
  Object.assign(serverSettings, { token });
  history.replaceState(null, "", pageUrl(new URLSearchParams(location.search).get("path") ?? ""));
}

export function pageUrl(path: string): string {
  const { token } = serverSettings;
  return `${location.pathname}?${new URLSearchParams({ ...(token && { token }), ...(path && { path }) })}`;
}

export function statusOf(error: unknown): number | undefined {
  return error instanceof ServerConnection.ResponseError ? error.response.status : undefined;
}

export function explain(error: unknown): string {
  if (error instanceof ServerConnection.NetworkError) return "the server cannot be reached";
  return error instanceof Error ? error.message : String(error);
}

export async function fetchViewsScript(): Promise<string> {
  const response = await ServerConnection.makeRequest(`${serverSettings.baseUrl}static/views.js`, {}, serverSettings);
  if (!response.ok) throw await ServerConnection.ResponseError.create(response);
  return response.text();
}
