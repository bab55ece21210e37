// What the user can do about each problem with the server.
/* exported problemNotice */

/** @type {Record<ProblemKind, string>} Commands are in backticks. */
const ADVICE = {
  down: "Start it with `genresift serve`. If it runs on another port, give its address in the options.",
  slow: "Try again in a moment. If it stays slow, restart `genresift serve`.",
  stranger:
    "No search was sent to it. On a Mac, AirPlay uses port 5000: run `genresift serve --port 5050` and give that address in the options.",
  token: "Copy the text of the file `token` in Genresift’s data folder into the options.",
  permission: "Save the address in the options, and allow access when the browser asks.",
  refused: "",
};

/** @param {ProblemReport} problem */
function problemNotice({ kind, message }) {
  const advice = ADVICE[kind]
    .split("`")
    .map((part, position) => (position % 2 ? element("code", {}, part) : part));
  return element(
    "div",
    { class: "notice", role: "alert" },
    element("strong", {}, message),
    ADVICE[kind] && element("p", {}, ...advice),
  );
}
