"""Questions that need no labels: export watches a model read them, before and after it is quantised."""

_FERRY = (
    "The Skarvik ferry has crossed the sound since 1911, when Ingrid Halloran bought a coal barge and fitted "
    "it with benches. Today two electric boats share the route. They leave the north pier every 40 minutes "
    "from 6:15 a.m., and the crossing takes about a quarter of an hour. A return ticket costs $12.50; "
    "children under seven and bicycles travel free. In winter the last boat is often cancelled because of "
    "ice, and passengers must then drive 85 km round the head of the fjord. The county council, which took "
    "over the line in 1974, has twice voted against building a bridge."
)
_KETTLE = (
    "bought this kettle for my mom in march and honestly its been great... boils a full jug in like 3 mins, "
    "handle stays cool, and the lid pops open with one hand!! only gripe is the cord (WAY too short) so you "
    "need an outlet right next to it. first one arrived dented but support sent another within a week :) "
    "4/5 would buy again"
)
_TRIAL = (
    "Methods: We randomly assigned 412 adults with chronic insomnia to cognitive behavioural therapy (n = "
    "207) or to 2 mg of prolonged-release melatonin (n = 205) for 12 weeks. The primary outcome was "
    "sleep-onset latency, measured by wrist actigraphy. Results: Latency fell by 24.1 min (95% CI, 19.8 to "
    "28.4) with therapy and by 9.6 min with melatonin (P < 0.001). Headache was the commonest adverse event. "
    "Carriers of the longer PER3 allele responded no differently. Conclusions: Therapy was more effective, "
    "although one participant in five did not complete it, mostly for lack of time."
)
_TERMS = (
    "7.2 Retention. The Provider shall keep account records for six (6) years after termination, unless the "
    "law requires a longer period. Usage logs, including IP addresses and device identifiers, are deleted "
    'after ninety days.\n\n7.3 Disclosure. Personal data ("Data") may be shared with payment processors and '
    "auditors, but is never sold. The Customer may object by writing to the Data Protection Officer, who "
    "must reply within one month."
)

PROBES = [
    ("Who started the ferry?", _FERRY),
    ("Why is the last boat sometimes cancelled?", _FERRY),
    ("How many cars fit on a boat?", _FERRY),
    ("what is wrong with the kettle", _KETTLE),
    ("How was the customer service?", _KETTLE),
    ("What colour is the lid?", _KETTLE),
    ("How was the primary outcome measured?", _TRIAL),
    ("Which treatment worked better?", _TRIAL),
    ("What did the patients receive?", _TRIAL),
    ("How long do you keep my information?", _TERMS),
    ("Who else can see my data?", _TERMS),
    # A very short window and a full one show whether the graph holds for every length.
    ("Who won?", "Amara won."),
    ("When did the council take over?", " ".join([_TERMS, _KETTLE, _FERRY, _TRIAL])),
]
