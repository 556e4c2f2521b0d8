// Talks to the workshop's server.

// Posts a body as JSON. Any failure is thrown as an Error whose message is fit to show.
export async function post(path, body, options = {}) {
  const request = { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(path, { ...request, ...options }).catch(() => {
    throw new Error("The workshop does not answer. Is it still running?");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

// Asks for a file and hands it to the browser, under the name that the server gave it.
export async function download(path, body) {
  let response;
  do response = await post(path, body);
  while (response.status === 202); // its fits were called off for a later change, so they start again
  const link = document.createElement("a");
  link.download = decodeURIComponent(response.headers.get("Content-Disposition").split("''")[1]);
  link.href = URL.createObjectURL(await response.blob());
  link.click();
  return link.download;
}
