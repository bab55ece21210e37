// Whether the server answers, and what the user can do about each problem with it.
/* exported checkServer, problemNotice */

/** @type {Record<ProblemKind, string>} Commands are in backticks. */
const ADVICE = {
  down: "Run `genresift setup`, which starts it now and at each login. If this message stays, put the address that it prints in the options.",
  slow: "Try again in a moment. If it stays slow, `genresift setup` restarts it.",
  stranger:
    "No search was sent to it. On a Mac, AirPlay uses port 5000. Run `genresift setup`, which finds a free port. If this message stays, put the address that it prints in the options.",
  remote: "Start the server on that machine, or change the address in the options.",
  token: "Copy the text of the file `token` in Genresift’s data folder into the options.",
  permission: "Save the address in the options, and allow access when the browser asks.",
  refused: "",
  conflict: "",
  updated: "",
};

async function checkServer() {
  const { version, pages } = await ask("health", {});
  return `Connected to Genresift ${version}, which holds ${plural(pages, "page")}.`;
}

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
