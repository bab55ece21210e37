// How a genre and the evidence for it are shown. The server says which genres there are.
/* exported catalogue, loadCatalogue, genreNamed, genreLabel, shownGenres, inGenreColour, genreEvidence,
   basisSentence */

/** @type {Catalogue} As the server last gave it. The user can change it at any time. */
const catalogue = { genres: [], lenses: [] };

// Genres that often share a page of results lie far apart on the colour wheel.
const GENRE_HUES = new Map(
  Object.entries({
    blog: 340, childrens: 100, commercial: 80, community: 150, "content-delivery": 215,
    documentation: 285, entertainment: 325, "error-message": 25, faq: 175, gateway: 230,
    "how-to": 190, index: 115, informative: 250, journalistic: 20, listicle: 40, official: 270,
    personal: 355, poetry: 305, pornographic: 10, "prose-fiction": 320, recipe: 130, reference: 265,
    review: 95, scientific: 205, shopping: 55, social: 235, "user-input": 165, video: 5,
  }),
); // prettier-ignore

const CLASSIFIER_LABELS = { adaboost: "AdaBoost, on the page", lib: "LIB, on the address" };

const BASIS_SENTENCES = {
  page: "Judged from the whole page.",
  result: "Judged from what the search result shows.",
  url: "Judged from the address alone.",
  correction: "Set by your correction.",
};

async function loadCatalogue() {
  const { genres, lenses } = await ask("catalogue", {});
  genres.sort((a, b) => Number(a.own) - Number(b.own) || a.label.localeCompare(b.label, "en"));
  Object.assign(catalogue, { genres, lenses });
}

/** @param {string} genre */
function genreNamed(genre) {
  return catalogue.genres.find(({ name }) => name === genre);
}

/** @param {string} genre */
function genreLabel(genre) {
  return genreNamed(genre)?.label ?? genre;
}

/**
 * Leave out those that go without saying, as Informative does beside Recipe.
 * @param {string[]} genres
 */
function shownGenres(genres) {
  return genres.filter(
    (genre) => !genreNamed(genre)?.hidden_beside.some((other) => genres.includes(other)),
  );
}

/**
 * @template {HTMLElement} Styled
 * @param {string} genre
 * @param {Styled} node
 */
function inGenreColour(genre, node) {
  const hash = [...genre].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 360, 0);
  node.style.setProperty("--hue", `${GENRE_HUES.get(genre) ?? hash}`);
  node.classList.add("coloured");
  return node;
}

/**
 * @param {Tagging} tagging
 * @param {string} [genre]
 */
function basisSentence(tagging, genre = "") {
  return isAnswered(genre, tagging) ? "Added by you." : BASIS_SENTENCES[tagging.basis];
}

/**
 * Whether the user has put the page, or its site, in this genre of their own.
 * @param {string} genre
 * @param {Tagging} tagging
 */
function isAnswered(genre, { scores }) {
  return Boolean(genreNamed(genre)?.own) && scores[genre] === 1;
}

/**
 * One genre's confidence, and each classifier's vote on it.
 * @param {string} genre
 * @param {Tagging} tagging
 * @param {string} [description]
 */
function genreEvidence(genre, tagging, description) {
  // Only the user is ever certain.
  const most = tagging.basis === "correction" || isAnswered(genre, tagging) ? 100 : 99;
  const percent = `${Math.min(Math.round(100 * (tagging.scores[genre] ?? 0)), most)}%`;
  const meter = element("div", { class: "meter" });
  meter.style.setProperty("--filled", percent);
  const votes = Object.entries(CLASSIFIER_LABELS).flatMap(([classifier, label]) => {
    const vote = tagging.votes[classifier];
    const answer = vote ? (vote.includes(genre) ? "yes" : "no") : "no vote";
    return [element("dt", {}, label), element("dd", { "data-vote": answer }, answer)];
  });
  const evidence = element(
    "div",
    { class: "evidence" },
    element(
      "div",
      { class: "spread" },
      element("strong", {}, genreLabel(genre)),
      element("span", {}, `${percent} confidence`),
    ),
    meter,
    description && element("p", {}, description),
    // The classifiers know nothing of the user's own genres.
    !genreNamed(genre)?.own && element("dl", {}, ...votes),
  );
  return inGenreColour(genre, evidence);
}
