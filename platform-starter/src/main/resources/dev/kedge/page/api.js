// Requests to the endpoint.

// Taken from the page's own address, so that it works behind any prefix.
const ENDPOINT = location.origin + location.pathname.replace(/\/ui$/, '');

const PATIENCE_MILLIS = 15_000;
const DENIED = [401, 403];

/** The application has said no, and why. After any other error, a write may have gone ahead. */
export class Refusal extends Error {}

async function answerOf(response) {
  const answer = await response.json().catch(() => null);
  if (DENIED.includes(response.status)) throw new Refusal(`HTTP ${response.status}: the application's security denied the request`);
  if (!response.ok) throw answer?.error ? new Refusal(answer.error) : new Error(`HTTP ${response.status}`);
  if (answer == null) throw new Error('the answer is not JSON; reload the page if you must sign in again');
  return answer;
}

export async function read(path, parameters = {}, patience = PATIENCE_MILLIS) {
  const query = new URLSearchParams(Object.entries(parameters).filter(([, value]) => value != null)).toString();
  return answerOf(await fetch(ENDPOINT + path + (query && `?${query}`), {
    headers: { Accept: 'application/json' }, cache: 'no-store', signal: AbortSignal.timeout(patience),
  }));
}

/** Spring Security takes the CSRF token either as its cookie has it, or masked as the endpoint gives it. */
export async function send(operation, parameters) {
  const post = (headers) => fetch(`${ENDPOINT}/${operation}`, {
    method: 'POST',
    headers: { Accept: 'application/json', 'Content-Type': 'application/json', ...headers },
    body: JSON.stringify(parameters),
  });
  const cookie = document.cookie.match(/(?:^|; )XSRF-TOKEN=([^;]*)/)?.[1];
  const first = cookie && await post({ 'X-XSRF-TOKEN': cookie });
  return answerOf(first && !DENIED.includes(first.status) ? first : await post((await read('/csrf')).headers));
}
