"""The ways in which people spell each sign. A new spelling is a new entry here."""


def _each(meanings: dict[str, str]) -> dict[str, str]:
    return {spelling: meaning for meaning, spellings in meanings.items() for spelling in spellings.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


RELATIONS = _each(
    {
        "=": r"= == \eq \equals",
        "≠": r"≠ != \ne \neq",
        "<": r"< \lt \ngeq \textless",
        ">": r"> \gt \nleq \textgreater",
        "≤": r"≤ ⩽ ≦ <= \le \leq \leqslant \leqq \ngtr",
        "≥": r"≥ ⩾ ≧ >= \ge \geq \geqslant \geqq \nless",
        "≈": r"≈ ~= ≃ ≅ ≒ \approx \simeq \approxeq \thickapprox \cong \fallingdotseq",
        ":=": r":= ≜ ≔ ≝ ≐ \coloneqq \triangleq \doteq \defeq \eqdef \coloneq \vcentcolon",
        "=:": r"=: \eqqcolon",
        "≡": r"≡ \equiv",
        "←": r"← ⟵ <- += -= \leftarrow \gets \longleftarrow \Leftarrow \Longleftarrow \larr",
        "∈": r"∈ \in \isin",
        "∉": r"∉ \notin",
        "⊂": r"⊂ ⊆ \subset \subseteq \sube \sub \subsetneq",
        "⊃": r"⊃ ⊇ \supset \supseteq",
        "∼": r"∼ \sim \thicksim \backsim",
        "∝": r"∝ \propto \varpropto",
        "≻": r"≻ \succ",
        "⪰": r"⪰ ≽ \succeq \succcurlyeq",
        "≺": r"≺ \prec",
        "⪯": r"⪯ \preceq \preccurlyeq",
        "≪": r"≪ << \ll",
        "≫": r"≫ >> \gg",
        "≲": r"≲ \lesssim",
        "≳": r"≳ \gtrsim",
        "⊥": r"⊥ \perp \bot",
    }
)
ARROWS = _each(
    {
        "⇒": r"⇒ ⟹ ⇔ ⟺ ↔ ∴ => ==> <=> <==> \Rightarrow \Longrightarrow \implies \iff \Leftrightarrow"
        r" \therefore \Longleftrightarrow \rightleftharpoons \leftrightarrow \longleftrightarrow"
        r" \rArr \Rarr \Downarrow",
        "→": r"→ ⟶ -> --> \to \rightarrow \longrightarrow \mapsto \rarr \downarrow",
    }
)
# Relations and arrows that are drawn long enough for a note to stand on them.
STRETCHED = {r"\xlongequal": "=", r"\xrightarrow": r"\to", r"\xRightarrow": r"\implies"}
SIGNS = _each(
    {
        "+": "+",
        "-": "- − – — ‐",
        "±": r"± ∓ \pm \mp",
        "·": r"· ⋅ ∙ • ・ @ \cdot \bullet \centerdot \cdotp \sdot",
        "×": r"× ✕ \times",
        "*": r"* ∗ ⋆ \* \ast \star",
        "⊙": r"⊙ ∘ .* \odot \circ",
        "⊗": r"⊗ \otimes",
        "/": r"/ ÷ ∕ ⁄ ./ \div \slash",
        "∪": r"∪ \cup \bigcup",
        "∩": r"∩ \cap \bigcap",
        "∖": r"∖ \setminus \backslash",
        "mod": r"\mod \bmod",
        "^": r"^ \^ ** .^",
        "_": r"_ \_",
        "'": r"' ′ ’ \prime",
        "#": r"# \# \sharp ♯",
        "!": "!",
        "%": r"% \%",
        "|": r"| ∣ 丨 \mid \vert \lvert \rvert \given",
        "‖": r"‖ ∥ \| \Vert \lVert \rVert \parallel",
        ",": r", 、 \atop",
        ";": ";",
        ":": r": \colon",
        ".": ". 。",
        "…": r"… ⋯ ⋮ \dots \ldots \cdots \dotsc \dotsb \dotsm \vdots \ddots",
        "∂": r"∂ \partial \part",
        "∇": r"∇ ▽ \nabla \triangledown \bigtriangledown \grad",
        "⊤": r"⊤ \top \intercal \T \transpose \trans",
        "frac": r"\frac \dfrac \tfrac \cfrac \nicefrac \sfrac",
        "over": r"\over",
        "binom": r"\binom \dbinom \tbinom",
        "choose": r"\choose",
        "∫": r"∫ \int \iint",
        "&": "&",
        "gap": r"\quad \qquad \hfill",
        "row": r"\\ \cr \newline",
    }
)
OPENING = _each(
    {"(": "(", "[": r"[ \lbrack 【 ⟦ \llbracket", "{": "{", "⦃": r"\{ \lbrace", "⟨": r"⟨ \langle"}
)
CLOSING = _each(
    {"(": ")", "[": r"] \rbrack 】 ⟧ \rrbracket", "{": "}", "⦃": r"\} \rbrace", "⟨": r"⟩ \rangle"}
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
    for name in _words("exp log sin cos tan tanh sinh cosh sech csch coth arctan sqrt det diag arg")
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
    }
)

_GREEK = _each(
    {
        **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "zeta": "ζ", "eta": "η", "iota": "ι"},
        **{"kappa": "κ", "lambda": "λ", "mu": "μ µ", "nu": "ν", "xi": "ξ", "pi": "π", "tau": "τ"},
        **{"upsilon": "υ", "chi": "χ", "psi": "ψ", "omega": "ω", "Xi": "Ξ", "ell": "ℓ"},
        **{"epsilon": r"ε ϵ \varepsilon", "theta": r"θ ϑ \vartheta", "phi": r"φ ϕ \varphi"},
        **{"rho": r"ρ \varrho", "sigma": r"σ \varsigma", "infty": r"∞ \infin"},
        **{"Gamma": r"Γ \varGamma", "Delta": r"Δ ∆ △ \varDelta \triangle", "Theta": r"Θ \varTheta"},
        **{"Lambda": r"Λ \varLambda", "Phi": r"Φ \varPhi", "Psi": r"Ψ \varPsi", "Omega": r"Ω \varOmega"},
    }
)
GREEK_WORDS = {word: "\\" + word for word in _GREEK.values()}
LETTERS = (
    {name: name for name in GREEK_WORDS.values()}
    | {spelling: "\\" + word for spelling, word in _GREEK.items()}
    | _each(
        {
            r"\Sigma": r"\Sigma \varSigma",
            r"\Pi": r"\Pi \varPi",
            r"\mathbb{R}": r"ℝ \R \RR \Re \Reals \reals \real",
            r"\mathbb{N}": "ℕ",
            r"\mathbb{Z}": "ℤ",
            r"\mathcal{L}": "ℒ",
            r"\mathrm{empty}": r"∅ \emptyset \varnothing",
            "P": r"\Pr",
            "d": r"\dd \diff \ud \rd",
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
    for word in _words("KL logit odds loss Loss cost Cost NLL MSE lse lr ReLU Ber arcsin arccos cot sec")
}
WORDS = _WORDS | {"\\" + word: name for word, name in _WORDS.items()}
# Above or below a letter, these name a variant of it.
LABELS = _words("new old opt init true pred next prev max min emp reg ML MLE MAP")
UNITS = _words("bit bits nat nats 比特 奈特")
PROSE_WORDS = _words(
    "s.t. s.t st. i.e. e.g. w.r.t. if or so to and for all any the but use get has let set are "
    "else otherwise others where when with then since subject such that thus hence therefore because "
    "have from using this which gives note each every define suppose given repeat until while "
    "maximize minimize maximise minimise ∀ ∃ ∵ ∧ ∨ ✓ ✔ □ ∎ ?"
) | _commands("forall exists because land lor wedge vee checkmark square blacksquare qed Box st")
# Prose only between typed spaces, as each could be a product.
SHORT_WORDS = _words("am an as at be by do go in is it me of on up my no us we he eq vs ok")

ACCENTS = _each(
    {
        "tilde": r"\tilde \widetilde",
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline",
        "dot": r"\dot",
        "ddot": r"\ddot",
        "check": r"\check",
    }
)
# What is set above a letter to make an accent by hand.
HANDMADE_ACCENTS = {"∼": "tilde", "-": "bar", "_": "bar", "^": "hat", r"\wedge": "hat", r"\land": "hat"}
SCRIPT_FONTS = _each(
    {"mathcal": r"\mathcal \cal \mathscr \mathfrak", "mathbb": r"\mathbb \Bbb \mathds \mathbbm"}
)
BOLD_FONTS = _commands("mathbf boldsymbol bm vec pmb bold overrightarrow mathbfit symbf vect mat bs")
PROSE_FONTS = _commands(
    "text textrm textit textbf textsf texttt textnormal textup textsc emph mbox hbox fbox"
)
UPRIGHT_FONTS = _commands("mathrm operatorname operatornamewithlimits mathit mathsf mathtt")
SIZES = _commands("left right middle") | {
    rf"\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
DECORATIONS = (
    _commands(", ; : ! > / ( ) [ ] limits nolimits displaystyle textstyle scriptstyle scriptscriptstyle")
    | _commands("rm it bf sf tt boldmath nonumber notag mathop mathrel mathbin mathord mathopen mathclose")
    | _commands("boxed underline cancel bcancel xcancel enspace thinspace space hline smash strut mathstrut")
    | _commands("tiny scriptsize footnotesize small normalsize large Large LARGE huge Huge centering")
    | _commands("mathclap mathllap mathrlap lefteqn qedhere ensuremath allowbreak displaybreak displaylines")
    | _commands("red blue green orange purple pink gray protect xspace eqalign shoveleft shoveright")
    | {"\\ ", "\\", "~", "$", "`"}
)
DECORATIONS_WITH_ARGUMENT = _commands(
    "tag label color textcolor colorbox vspace eqref ref cite phantom hphantom vphantom footnote "
    "cancelto require noalign"
)
# Macros of common packages and preambles, for a file that uses one and does not define it.
USUAL_MACROS = {
    r"\norm": (1, r"\|#1\|"),
    r"\abs": (1, "|#1|"),
    r"\set": (1, r"\{#1\}"),
    r"\pdv": (2, r"\frac{\partial #1}{\partial #2}"),
    r"\dv": (2, r"\frac{d #1}{d #2}"),
    r"\half": (0, r"\frac{1}{2}"),
    r"\lfloor": (0, r"\mathrm{floor}("),
    r"\lceil": (0, r"\mathrm{ceil}("),
    r"\rfloor": (0, ")"),
    r"\rceil": (0, ")"),
}
