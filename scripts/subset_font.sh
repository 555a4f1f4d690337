#!/bin/sh
# Cuts STIX Two Math down to what derivations use, since every report embeds it.
# Usage: scripts/subset_font.sh STIXTwoMath-Regular.otf   (needs fonttools and brotli)
set -eu

text=20-7E,A0,AC,AF,B1-B3,B7,B9,D7,F7,131,237,2C6,2C7,2D9,2DC,300-308,332,338,20D7,2016,2026,2032-2034,203E
greek=391-3A9,3B1-3C9,3D5,3F5
letterlike=2102,210B,210E,2110,2112,2113,2115,211A,211B,211D,2124,212C,2130,2131,2133
arrows=2190,2192,21A6,21D0,21D2,21D4,27F6,27F9,27FA
operators=2200,2202,2203,2205-2209,220F,2211-2213,2216-221A,221D,221E,2223,2225,2227-222B,2234,2235,223C
relations=2248,2254,225C,2260,2261,2264,2265,227B,2282,2286,2297,2299,22A4,22A5,22C5,22EE,22EF,22F1,2A7D,2A7E,2AB0
brackets=2308-230B,23DE,23DF,266F,27E8,27E9
latin_alphabets=1D400-1D49B,1D49C-1D4B5,1D53C,1D540,1D7CE,1D7CF,1D7D9
greek_alphabets=1D6E2-1D71B,1D736-1D74E

pyftsubset "$1" --flavor=woff2 --no-hinting --layout-features=dtls,flac --name-IDs='*' \
  --unicodes="$text,$greek,$letterlike,$arrows,$operators,$relations,$brackets,$latin_alphabets,$greek_alphabets" \
  --output-file="$(dirname "$0")/../reports/assets/math.woff2"
