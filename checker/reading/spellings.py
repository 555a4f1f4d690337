"""The ways in which people spell each sign. A new spelling is a new entry here."""

from checker.reading.commands import RARE_LETTERS, RARE_OPERATORS, RARE_RELATIONS, commands


def _each(meanings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in meanings.items() for spelling in spellings.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _themselves(spellings: frozenset[str]) -> dict[str, str]:
    return {spelling: spelling for spelling in sorted(spellings)}


RELATIONS = _themselves(RARE_RELATIONS) | _each(
    {
        "=": r"= == \eq \equals \=",
        "≠": r"≠ != \ne \neq",
        "<": r"< \lt \< \ngeq \ngeqq \ngeqslant \lneq \lneqq \lvertneqq \textless",
        ">": r"> \gt \nleq \nleqq \nleqslant \gneq \gneqq \gvertneqq \textgreater",
        "≤": r"≤ ⩽ ≦ <= \le \leq \leqslant \leqq \eqslantless \ngtr",
        "≥": r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq \eqslantgtr \nless",
        "≈": r"≈ ~= ≃ ≅ ≒ \approx \simeq \approxeq \thickapprox \cong \fallingdotseq",
        ":=": r":= ≜ ≔ ≝ ≐ \coloneqq \triangleq \doteq \defeq \eqdef \coloneq \colonequals \Coloneqq",
        "=:": r"=: ≕ \eqqcolon \equalscolon",
        "≡": r"≡ \equiv",
        "←": r"← ⟵ <- += -= \leftarrow \gets \longleftarrow \larr",
        "∈": r"∈ \in \isin",
        "∉": r"∉ \notin",
        "⊂": r"⊂ ⊆ \subset \subseteq \sube \sub \subsetneq \subseteqq \subsetneqq",
        "⊃": r"⊃ ⊇ \supset \supseteq \supe \supsetneq \supseteqq \supsetneqq",
        "∼": r"∼ \sim \thicksim \backsim \iidsim \simiid",
        "∝": r"∝ \propto \varpropto",
        "≻": r"≻ \succ",
        "⪰": r"⪰ ≽ \succeq \succcurlyeq",
        "≺": r"≺ \prec",
        "⪯": r"⪯ \preceq \preccurlyeq",
        "≪": r"≪ << \ll \lll \llless",
        "≫": r"≫ >> \gg \ggg \gggtr",
        "≲": r"≲ \lesssim",
        "≳": r"≳ \gtrsim",
        "⊥": r"⊥ ⫫ \perp \bot \indep \independent \ci",
    }
)
ARROWS = _each(
    {
        "⇒": r"⇒ ⟹ ∴ => ==> \Rightarrow \Longrightarrow \implies \therefore \rArr \Rarr \Downarrow \dArr"
        r" \Darr \Rrightarrow \Ra \Lra \imp",
        "⇔": r"⇔ ⟺ ↔ <=> <==> \iff \Leftrightarrow \Longleftrightarrow \leftrightarrow \longleftrightarrow"
        r" \rightleftharpoons \Updownarrow \harr \hArr \Harr \lrarr \lrArr \Lrarr \Llra",
        "⇐": r"⇐ ⟸ \Leftarrow \Longleftarrow \impliedby \lArr \Larr",
        "⇏": r"⇏ \nRightarrow \nLeftarrow \nLeftrightarrow \nrightarrow",
        "→": r"→ ⟶ -> --> \to \rightarrow \longrightarrow ↦ \mapsto \longmapsto \rarr \ra \downarrow"
        r" \leadsto",
    }
)
# Relations and arrows that are drawn long enough for a note to stand on them.
STRETCHED = _each(
    {
        "=": r"\xlongequal",
        "→": r"\xrightarrow \xmapsto",
        "←": r"\xleftarrow",
        "⇒": r"\xRightarrow \xLongrightarrow",
        "⇐": r"\xLeftarrow",
        "⇔": r"\xLeftrightarrow \xLongleftrightarrow \xleftrightarrow",
    }
)
SIGNS = _themselves(RARE_OPERATORS) | _each(
    {
        "+": r"+ \+",
        "-": r"- − – — ‐ \-",
        "±": r"± \pm \plusmn",
        "·": r"· ⋅ ∙ • ・ @ \cdot \bullet \centerdot \cdotp \sdot \bull \vdot \dotproduct",
        "×": r"× ✕ \times \cross \crossproduct",
        "*": r"* ∗ \* \ast",
        r"\star": "⋆",
        r"\circ": "∘",
        r"\oplus": "⊕",
        r"\circledast": "⊛",
        "†": r"† \dagger \dag",
        "⊙": r"⊙ .* \odot",
        "⊗": r"⊗ \otimes",
        "/": r"/ ÷ ∕ ⁄ ./ \div \slash",
        "∪": r"∪ \cup \bigcup",
        "∩": r"∩ \cap \bigcap",
        "∖": r"∖ \setminus \smallsetminus \backslash",
        "mod": r"\mod \bmod",
        "^": r"^ \^ ** .^",
        "_": r"_ \_",
        "'": r"' ′ ’ \' \prime",
        "#": r"# \# \sharp ♯",
        "!": "!",
        "%": r"% \%",
        "|": r"| ∣ 丨 \mid \vert \lvert \rvert \shortmid \textbar \given \cond",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \parallel \shortparallel",
        ",": r", 、 \atop",
        ";": ";",
        ":": r": \colon \vcentcolon \ratio",
        ".": r". 。 \ldotp",
        "…": r"… ⋯ ⋮ \dots \ldots \cdots \dotsc \dotsb \dotsm \dotso"
        r" \dotsi \dotsx \mathellipsis \vdots \varvdots \ddots",
        "∂": r"∂ \partial \part",
        "∇": r"∇ ▽ \nabla \triangledown \bigtriangledown \grad \gradient",
        "⊤": r"⊤ \top \intercal \T \transpose \trans",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "over": r"\over",
        "binom": r"\binom \dbinom \tbinom",
        "choose": r"\choose",
        "∫": r"∫ \int \intop",
        "&": r"& \&",
        "gap": r"\quad \qquad \hfill",
        "row": r"\\ \cr \newline",
    }
)
OPENING = _each(
    {"(": r"( \lparen \lgroup", "[": r"[ \lbrack 【 ⟦ \llbracket", "{": r"{ \bgroup"}
    | {"⦃": r"\{ \lbrace \lBrace", "⟨": r"⟨ \langle \lang"}
)
CLOSING = _each(
    {"(": r") \rparen \rgroup", "[": r"] \rbrack 】 ⟧ \rrbracket", "{": r"} \egroup"}
    | {"⦃": r"\} \rbrace \rBrace", "⟨": r"⟩ \rangle \rang"}
)
BIG = _each(
    {
        "sum": r"∑ Σ \sum sum Sum SUM",
        "prod": r"∏ Π \prod prod",
        "max": r"\max max Max \sup",
        "min": r"\min min Min \inf",
        "argmax": r"\argmax argmax Argmax",
        "argmin": r"\argmin argmin Argmin",
        "lim": r"\lim lim",
    }
)
FUNCTIONS = {
    spelling: name
    for name in _words("exp log sqrt det diag arg tanh sinh cosh sech csch coth")
    | _words("sin cos tan cot sec csc arcsin arccos arctan")
    for spelling in (name, "\\" + name)
} | _each(
    {
        "log": r"ln \ln Log Ln",
        "exp": "Exp EXP",
        "lg": r"\lg",
        "sqrt": "√",
        "trace": r"tr Tr trace \tr \Tr \trace",
        "abs": "abs",
        "sign": r"sign sgn \sgn \sign",
        "diag": "Diag",
        **{"tan": r"\tg", "cot": r"\ctg \cotg", "csc": r"\cosec", "arctan": r"\arctg", "arccot": r"\arcctg"},
        **{"sinh": r"\sh", "cosh": r"\ch", "tanh": r"\th", "coth": r"\cth", "Im": r"\Im \image"},
        **{name: "\\" + name for name in ("rank", "dim", "ker", "hom", "deg", "gcd", "span", "erf")},
    }
)

_GREEK = _each(
    {
        **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "zeta": "ζ", "eta": "η", "iota": "ι"},
        **{"kappa": r"κ \varkappa", "lambda": r"λ \lam", "mu": "μ µ", "nu": "ν", "xi": "ξ", "pi": "π"},
        **{"upsilon": "υ", "chi": "χ", "psi": "ψ", "omega": "ω", "Xi": r"Ξ \varXi", "ell": "ℓ"},
        **{"tau": "τ"},
        **{
            "epsilon": r"ε ϵ \varepsilon \eps \veps",
            "theta": r"θ ϑ \vartheta \thetasym",
            "phi": r"φ ϕ \varphi",
        },
        **{"rho": r"ρ \varrho", "sigma": r"σ \varsigma", "infty": r"∞ \infin"},
        **{
            "Gamma": r"Γ \varGamma",
            "Delta": r"Δ ∆ △ \varDelta \triangle \vartriangle",
            "Theta": r"Θ \varTheta",
        },
        **{"Lambda": r"Λ \varLambda", "Phi": r"Φ \varPhi", "Psi": r"Ψ \varPsi", "Omega": r"Ω \varOmega"},
    }
)
GREEK_WORDS = {word: "\\" + word for word in _GREEK.values()}
LETTERS = (
    {name: name for name in GREEK_WORDS.values()}
    | {spelling: "\\" + word for spelling, word in _GREEK.items()}
    | _themselves(RARE_LETTERS)
    | {
        rf"\{word}": word[0]
        for word in _words("Alpha Beta Epsilon Zeta Iota Kappa Mu Nu Omicron Tau omicron")
    }
    | _each(
        {
            **{"H": r"\Eta", "X": r"\Chi", r"\mathbb{C}": r"ℂ \Complex \cnums", r"\mathbb{1}": r"\one \ind"},
            r"\Sigma": r"\Sigma \varSigma",
            r"\Pi": r"\Pi \varPi",
            r"\mathbb{R}": r"ℝ \R \RR \Re \Reals \reals \real",
            r"\mathbb{N}": r"ℕ \N \NN \natnums",
            r"\mathbb{Z}": r"ℤ \ZZ \Z",
            r"\mathcal{L}": "ℒ",
            r"\mathrm{empty}": r"∅ \emptyset \varnothing \empty",
            "P": r"\Pr \Rho",
            "d": r"\dd \diff \ud \rd \dif \differential",
        }
    )
)
# Words that are one name wherever they stand, with or without a backslash.
_WORDS = _each(
    {
        r"\sigma": "sigmoid Sigmoid sigmod sigm expit logistic",
        "P": "Pr Prob prob",
        r"\mathrm{softmax}": "softmax Softmax",
        r"\mathrm{Var}": "Var var",
        r"\mathrm{Cov}": "Cov cov",
    }
) | {
    word: rf"\mathrm{{{word}}}"
    for word in _words("KL logit odds loss Loss cost Cost NLL MSE lse lr ReLU Ber")
}
WORDS = (
    _WORDS
    | {"\\" + word: name for word, name in _WORDS.items()}
    | _each({"E": r"\E \EE \Ex \expect \Expect \expectation", "P": r"\P \PP"})
)
# Above or below a letter, these name a variant of it.
LABELS = _words("new old opt init true pred next prev max min emp reg ML MLE MAP")
UNITS = _words("bit bits nat nats 比特 奈特")
PROSE_WORDS = _words(
    "s.t. s.t st. i.e. e.g. w.r.t. if or so to and for all any the but use get has let set are "
    "else otherwise others where when with then since subject such that thus hence therefore because "
    "have from using this which gives note each every define suppose given repeat until while "
    "maximize minimize maximise minimise ∀ ∃ ∵ ∧ ∨ ✓ ✔ □ ∎ ?"
) | commands(
    "forall exists exist nexists because land lor wedge vee st "
    "checkmark square blacksquare Box lozenge blacklozenge Diamond qed qedsymbol eop endproof"
)
# Prose only between typed spaces, as each could be a product.
SHORT_WORDS = _words("am an as at be by do go in is it me of on up my no us we he eq vs ok")

ACCENTS = _each(
    {
        "tilde": r"\tilde \widetilde",
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline",
        "dot": r"\dot",
        "ddot": r"\ddot",
        "check": r"\check \widecheck",
        **{
            name: "\\" + name for name in ("acute", "grave", "breve", "mathring", "dddot", "ddddot", "utilde")
        },
        "overleftarrow": r"\overleftarrow",
    }
)
# What is set above a letter to make an accent by hand.
HANDMADE_ACCENTS = {"∼": "tilde", "-": "bar", "_": "bar", "^": "hat", r"\wedge": "hat", r"\land": "hat"}
SCRIPT_FONTS = _each(
    {
        "mathcal": r"\mathcal \cal \mathscr",
        "mathfrak": r"\mathfrak \frak",
        "mathbb": r"\mathbb \Bbb \mathds \mathbbm",
    }
)
BOLD_FONTS = commands(
    "mathbf boldsymbol bm vec pmb bold overrightarrow Overrightarrow overrightharpoon mathbfit symbf "
    "vect mat bs vectorbold vectorarrow"
)
PROSE_FONTS = commands(
    "text textrm textit textbf textsf texttt textnormal textup textmd textsc emph mbox hbox fbox"
)
UPRIGHT_FONTS = commands("mathrm operatorname operatornamewithlimits mathit mathsf mathsfit mathtt")
SIZES = commands("left right middle mleft mright") | {
    rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
DECORATIONS = (
    commands(", ; : ! > / ( ) [ ] limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle")
    | commands("rm it bf sf tt boldmath nonumber notag mathop mathrel mathbin mathord mathopen mathclose")
    | commands("boxed underline enspace thinspace space hline smash strut mathstrut")
    | commands("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge centering")
    | commands("mathclap mathllap mathrlap lefteqn qedhere ensuremath allowbreak displaybreak displaylines")
    | commands("red blue green orange purple pink gray protect xspace eqalign shoveleft shoveright")
    | commands("medspace thickspace negthinspace negmedspace negthickspace enskip nobreak nobreakspace relax")
    | commands("mathpunct mathinner mathnormal vcenter llap rlap clap underbar hdashline Aboxed hfil")
    | commands("nn nonum MoveEqLeft")
    | commands("cyan magenta yellow brown black violet kaBlue kaGreen highlight hl DOTSI DOTSB DOTSX")
    | {
        rf"\{colour}{shade}"
        for colour in _words("blue teal green gold red maroon purple mint gray")
        for shade in ("", *"ABCDEFGHI")
    }
    | {"\\ ", "\\", "~", "$", "`"}
)
DECORATIONS_WITH_ARGUMENT = commands(
    "tag label color textcolor colorbox vspace eqref ref cite phantom hphantom vphantom footnote "
    "cancelto require noalign hspace url pagecolor "
    "index marginnote marginpar footnotetext cref citep citet"
)
