"""Closed classes of English words, and words that announce a kind of page."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


FUNCTION_WORDS = _words("""
    a about above across after again against all almost along already also although always am among
    an and another any anybody anyone anything are aren't around as at be because been before behind
    being below beneath beside besides between beyond both but by can can't cannot could couldn't
    despite did didn't do does doesn't doing don't down during each either else enough even ever
    every everybody everyone everything except few for from further had hadn't has hasn't have
    haven't having he he'd he's hence her here hereby herein hers herself him himself his how
    however i i'd i'll i'm i've if in inside into is isn't it it's its itself just least less let's
    many may me might mine more moreover most much must my myself near neither never nevertheless no
    nobody none nor not nothing now of off often on once one only onto or other others otherwise
    ought our ours ourselves out outside over per perhaps quite rather same several shall she she'd
    she's should shouldn't since so some somebody someone something still such than that that's the
    thee their theirs them themselves then there there's thereby therefore thereof these they
    they're this those thou though through throughout thus thy till to too toward towards under
    unless until unto up upon us very via was wasn't we we'd we'll we're we've were weren't what
    what's whatever when whenever where whereas wherever whether which while who whoever whom whose
    why will with within without won't would wouldn't yet you you'd you'll you're you've your yours
    yourself
""")

_MONTHS_AND_DAYS = _words("""
    january february march april june july august september october november december jan feb mar
    apr jun jul aug sep sept oct nov dec monday tuesday wednesday thursday friday saturday sunday
    yesterday today tomorrow tonight
""")

_PLACES = _words("""
    afghanistan africa america amsterdam antarctica argentina arizona asia athens atlanta australia
    austria avenue bangladesh beijing belgium berlin boston brazil britain brussels cairo california
    canada carolina chicago chile china city colombia colorado county cuba dallas delhi denmark
    dubai dublin edinburgh egypt england ethiopia europe finland florida france georgia germany
    ghana greece hawaii houston illinois india indonesia iran iraq ireland island israel istanbul
    italy japan jerusalem kenya korea lake london madrid manchester massachusetts melbourne mexico
    miami michigan moscow mumbai netherlands nigeria norway ohio oregon pakistan paris pennsylvania
    peru philadelphia philippines poland portugal river rome russia scotland seattle seoul shanghai
    singapore spain street sweden switzerland sydney syria taiwan texas thailand tokyo toronto
    turkey uk ukraine usa vancouver vienna vietnam virginia wales washington york zealand
""")

HONORIFICS = _words("""
    mr mrs ms miss dr prof professor sir lady lord president senator governor minister judge captain
    king queen prince princess saint
""")

# Each class is counted as a share of all words.
WORD_CLASSES = {
    "dates": _MONTHS_AND_DAYS,
    "places": _PLACES,
    "positive words": _words("""
        amazing awesome beautiful beautifully best better brilliant comfortable cool delicious
        delightful easily easy enjoyable excellent fantastic favorite favourite fine fun glad good
        gorgeous great happily happy helpful impressive incredible lovely nice nicely outstanding
        perfect perfectly pleasant reliable solid stunning superb terrific wonderful
    """),
    "negative words": _words("""
        angry annoying awful awkward bad badly boring broken difficult disappointed disappointing
        dreadful dull flimsy frustrating horrible lousy mediocre nasty painful poor poorly
        ridiculous sad sadly stupid terrible ugly unfortunately unhappy useless weak worse worst
        wrong
    """),
    "internet acronyms": _words("""
        afaik afk aka asap brb btw fwiw fyi idk iirc imho imo irl lmao lol omg op pls plz rofl rtfm
        smh tbh thx tia tldr wtf ymmv
    """),
    "first person singular": _words("i i'd i'll i'm i've me mine my myself"),
    "first person plural": _words("we we'd we'll we're we've our ours ourselves us"),
    "second person": _words("you you'd you'll you're you've your yours yourself"),
    "third person": _words("he he'd he's him his himself she she'd she's her hers herself"),
    "reporting verbs": _words("said says told announced reported according spokesman spokeswoman"),
    "narrative verbs": _words("""
        asked cried glanced grinned laughed leaned looked muttered nodded replied shook shouted
        shrugged sighed smiled stared stood turned walked whispered
    """),
    "sequence words": _words("step steps first next then finally once now"),
    "archaic words": _words("thee thou thy thine hath doth o'er ere tis twas oft yon shalt o"),
    "measures": _words("""
        cup cups tbsp tsp tablespoon tablespoons teaspoon teaspoons oz ounce ounces grams ml pinch
    """),
}

IMPERATIVES = _words("""
    add allow apply attach avoid bake begin bring check choose clean click close combine configure
    connect copy create cut download drag edit enter fill find fold follow get go heat hold insert
    install keep leave let log look make mix move open pick place pour press pull put remove repeat
    replace run save select serve set start stir take tap test try turn type use wait write
""")

CLASSES_OF_WORD = {
    word: [name for name, members in WORD_CLASSES.items() if word in members]
    for word in frozenset().union(*WORD_CLASSES.values())
}

# Like Vidulin et al.'s chosen content words, these stand beside the learnt vocabulary. They pool
# words that are each too rare to learn: no training page need say "limerick" for it to count.
CUES = {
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
