// Which results a filter keeps.
/* exported sift */

const FEW_RESULTS = 3;

/**
 * @param {string[][]} genresOfResults Empty for a result that is not tagged, which always stays.
 * @param {Filter} filter
 */
function sift(genresOfResults, { only, excluded }) {
  // Asking for a genre in one tab outweighs a standing exclusion of it.
  const unwanted = excluded.filter((genre) => !only.includes(genre));
  /** @param {string[]} genres */
  const passes = (genres) =>
    !genres.some((genre) => unwanted.includes(genre)) &&
    (only.length === 0 || genres.some((genre) => only.includes(genre)));

  const fails = genresOfResults.map((genres) => genres.length > 0 && !passes(genres));
  const left = genresOfResults.filter(passes).length;
  const removesSome = fails.includes(true);
  const relaxed = removesSome && left === 0;

  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const genre of genresOfResults.flat()) counts.set(genre, (counts.get(genre) ?? 0) + 1);

  return {
    filteredOut: fails.map((failed) => failed && !relaxed),
    counts: [...counts].sort(([, first], [, second]) => second - first),
    relaxed,
    fewLeft: removesSome && left <= FEW_RESULTS,
  };
}
