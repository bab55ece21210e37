"""Words that announce a kind of page.

Like Vidulin et al.'s chosen content words, they stand beside the learnt vocabulary. They pool
words that are each too rare to learn: no training page need say "limerick" for it to count.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable

from pagegenre.features.words import stem

_CUES = {
    "children": """
        kid kids children childrens preschool preschooler kindergarten toddler junior grader
        youngster kiddie ks1 ks2 phonics colouring coloring storybook bedtime nursery printable
        worksheet grownup
    """,
    "nursery": """
        mommy mummy daddy grandma grandpa granny bunny puppy kitten teddy dinosaur dragon fairy
        princess pirate giant frog duck monkey elephant lion rabbit mouse pony owl bear pig yummy
        tummy hooray wow silly fun friends magic
    """,
    "humour": """
        joke jokes humor humour humorous funny funniest pun gag riddle parody satire spoof meme
        comic cartoon webcomic hilarious laugh limerick prank
    """,
    "play": """
        game play puzzle quiz trivia crossword sudoku solitaire arcade teaser maze score level
        restart highscore hangman wordsearch jigsaw
    """,
    "fortune": """
        horoscope astrology zodiac tarot numerology aries taurus gemini leo virgo libra scorpio
        sagittarius capricorn aquarius pisces
    """,
    "verse": """
        poem poems poetry poet sonnet haiku ode ballad lyrics verse stanza chorus rhyme hymn elegy
        villanelle
    """,
    "fiction": """
        story stories fiction chapter tale fable novella fanfic fanfiction fandom prologue epilogue
        drabble storybook
    """,
    "teaching": """
        how tutorial howto step steps walkthrough diy instructions install setup configure
        quickstart prerequisites beginner lesson guide
    """,
    "reference": """
        docs documentation manual reference api parameters syntax returns deprecated arguments usage
        changelog troubleshooting handbook readthedocs
    """,
    "explaining": """
        what definition explained overview facts history introduction wiki encyclopedia symptoms
        causes types basics glossary understanding
    """,
    "judging": """
        review reviews reviewed best top vs versus comparison pros cons verdict rating tested
        alternatives picks
    """,
    "cooking": """
        recipe ingredients servings preheat oven tablespoon teaspoon simmer whisk bake prep
    """,
    "selling": """
        cart basket checkout price buy shop store sale shipping stock sku qty quantity wishlist
        order
    """,
    "promoting": """
        services solutions clients customers pricing demo trial quote testimonials consultation
        trusted leading enterprise llc ltd inc announces
    """,
    "delivering": """
        download downloads mirror installer zip exe dmg tar gz apk mp3 mp4 torrent video podcast
        episode listen watch gallery photos wallpaper repository releases
    """,
    "discussing": """
        forum forums thread topic reply replies posts joined moderator quote answered asked votes
        viewtopic showthread discussion subreddit
    """,
    "blogging": """
        blog weblog posted permalink trackback blogroll archives wordpress blogspot substack tumblr
        tagged
    """,
    "self": "cv resume vitae bio hobbies diary homepage personal portfolio phd professor my me",
    "reporting": """
        news breaking reuters correspondent reporter editorial opinion interview headlines politics
    """,
    "research": """
        abstract doi journal arxiv proceedings thesis dissertation methods results references
        hypothesis theorem et al pubmed preprint
    """,
    "legal": """
        terms conditions privacy policy license licence agreement liability warranty pursuant
        statute regulation hereby jurisdiction disclaimer shall
    """,
    "asking": "faq faqs frequently questions answers",
    "failing": """
        error found forbidden unavailable denied blocked expired sorry oops captcha parked suspended
        missing
    """,
    "signing in": "login log signin sign signup register password username forgot account",
    "filling in": "form submit contact survey questionnaire calculator subscribe apply required",
    "passing on": "redirect redirected redirecting enter continue moved frames splash",
    "listing": """
        links directory index archive category categories resources list listings sitemap browse
        bookmarks search
    """,
}

_KINDS_OF_STEM = defaultdict(set)
for _kind, _words in _CUES.items():
    for _word in _words.split():
        _KINDS_OF_STEM[stem(_word)].add(_kind)


def count_cues(stems: Iterable[str]) -> Counter[str]:
    """Count the different cue words of each kind."""
    return Counter(kind for cue in _KINDS_OF_STEM.keys() & stems for kind in _KINDS_OF_STEM[cue])
