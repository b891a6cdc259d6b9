//go:build unix

package shell

import (
	"math/rand/v2"
	"regexp"
	"strings"
)

// grammar has a line for each way to write a <name>. It covers all that the shell allows, and is
// careless at the edges, where the shell must refuse. ⏎ is a newline and → a tab. Every path that a
// command writes to starts with "o", so that it stays in its scratch directory.
const grammar = `
line: <list> ¦ <list> ¦ <prelude>; <list> ¦ <prelude>; <prelude>; <list>; <show> ¦ <define>; <list>; f <args>; echo $? <word>
line: <show> ¦ <show> ¦ <prelude>; <show> ¦ <assign>; <show> ¦ <test> ¦ <print> ¦ <reader> ¦ <document> ¦ <mover>
line: set -e; <list>; echo end ¦ <define>; set -e; <list>; f; echo end ¦ shopt -s extglob⏎<grouped> ¦ <define> && f <args>
prelude: <assign> ¦ <assign> ¦ set -- <args> ¦ IFS=<ifs> ¦ set -<letter> ¦ shopt -s <option> ¦ set +o pipefail ¦ unset <name> ¦ <table>
ifs: , ¦ : ¦ ', ' ¦ '' ¦ $'\n' ¦ ' ' ¦ a:
letter: e ¦ u ¦ f ¦ a ¦ eu ¦ o errexit
option: nullglob ¦ dotglob ¦ globstar ¦ nocaseglob ¦ extglob
list: <stmt> ¦ <stmt> ¦ <stmt> ¦ <stmt>; <stmt> ¦ <stmt> && <stmt> ¦ <stmt> || <stmt> ¦ <status> && <status> || <stmt> ¦ <stmt>; echo $?
stmt: <status> ¦ <status> ¦ <show> ¦ <show> ¦ <assign> ¦ <test> ¦ <print> ¦ <compound> ¦ <compound> ¦ <other> ¦ ! <status> ¦ <simple> <redirect>
simple: <show> ¦ <status> ¦ <print> ¦ { <list>; } ¦ x=1 ¦ { echo a; echo b >&2; }
status: true ¦ false ¦ : ¦ false ¦ echo $? ¦ [ -n "$x" ] ¦ x=1
show: printf '[%s]' <args> ¦ printf '[%s]' <word> ¦ printf '[%s]' <word> ¦ echo <args> ¦ printf '[%s]' "$x" "$y" "${a[@]}" "$@"
compound: { <list>; } ¦ ( <list> ) ¦ ! { <list>; } ¦ if <list>; then <list>; fi ¦ if <stmt>; then <stmt>; elif <stmt>; then <stmt>; else <stmt>; fi
compound: for x in <args>; do <body>; done ¦ for x; do <body>; done ¦ for ((k=0; k<2; k++)); do <status>; echo $k; <jump>; done
compound: for y in 1 2; do for x in a b; do <body>; done; echo $y; done ¦ while read -r x; do <body>; done <lines
compound: until ((w++ > 1)); do <body>; done ¦ case <word> in <pattern>) <list>;; <pattern>|<pattern>) echo 2;; esac
compound: case <word> in <pattern>) echo 1;; *) ;; esac ¦ <simple> | { while read -r x; do echo "($x)"; done; <status>; }
body: <list> ¦ <list>; <jump> ¦ <status> && <jump>; <show> ¦ if <status>; then <jump>; echo no; fi; echo $x ¦ { <jump>; echo no; }
jump: break ¦ continue ¦ break 2 ¦ continue 2 ¦ false ¦ true
define: f() { <inside>; } ¦ function f { <inside>; <inside>; } ¦ f() ( <inside> ) ¦ g() { <inside>; }; f() { <inside>; g <args>; <show>; }
inside: <list> ¦ <status> || return; echo on ¦ return <small> ¦ local <name>=<word>; <list> ¦ local x y; <show> ¦ <show>; shift; <show>
inside: for x in 1 2; do <status> && return 3; done ¦ declare <name>=<word> ¦ local -a a=(<args>); <show> ¦ unset x ¦ declare -g x=<word>
other: exit <small> ¦ exit ¦ shift ¦ shift <small> ¦ eval <word> ¦ eval 'x=1; false' ¦ eval "echo <text>" ¦ . ./code <args> ¦ (( <sum> )) ¦ let x=<small>+1 "y = <sum>"
other: x=<word> eval 'echo "$x"' ¦ command echo <args> ¦ builtin <status> ¦ command -v <command> ¦ type -t <command> ¦ hash <command> ¦ <reader> ¦ <program>
other: while getopts <letters> o <flags>; do echo "$o ${OPTARG-u} $OPTIND"; done; echo $OPTIND ¦ $e ¦ $(false) ¦ x=$(<status>) ¦ export x=$(false) ¦ : <word> # <text>⏎:
other: <simple> |& { read -r x; echo "$x"; read -r x; read -r x; <status>; } ¦ ! <status> | <drain> ¦ readonly r=<word>; echo "$r"
drain: { mapfile x; true; } ¦ { mapfile x; false; }
program: x=<word> y=$x printenv x y ¦ export <name>=<word>; printenv x y ¦ cat <(echo <args>) ¦ { read x; cat; } <lines ¦ printenv PWD ¦ <show> | cat
command: echo ¦ if ¦ f ¦ nothing ¦ cd ¦ cat nothing ¦ export
letters: ab:c ¦ :ab: ¦ a
flags: -a -b x ¦ -ab x y ¦ -bx -- -a ¦ -z -a ¦ -b ¦ -ca - ¦ x -a
mover: cd <place>; <where> ¦ cd <place> && cd <place>; <where> ¦ cd -P <place>; <where> ¦ pushd <place>; pushd <place>; popd; dirs ¦ cd <place>; cd -; cd; pwd
where: echo $? $PWD $OLDPWD * ../d* ¦ pwd; pwd -P ¦ [ -e ../lines ]
place: d ¦ d/e ¦ link ¦ link/.. ¦ d/.. ¦ nothing ¦ nothing/.. ¦ lines ¦ ./d/ ¦ link/../e ¦ d//e/. ¦ ~/e ¦ d/e/..
redirect: >o1 ¦ >>o1 ¦ >o2 2>&1 ¦ 2>/dev/null ¦ >/dev/null ¦ >&2 ¦ &>o1 ¦ &>>o2 ¦ >|o1 ¦ <lines ¦ <nothing ¦ >o\ 3 ¦ >"o$n" ¦ >o$s ¦ <li* ¦ <*.c ¦ >o/x ¦ 2>&1 >o1 ¦ >o{1,2} ¦ >o\*
assign: <name>=<word> ¦ <name>=<word> ¦ <name>+=<word> ¦ x=<word> y=<word> ¦ export <name>=<word> ¦ declare <name>=<word> y=$x ¦ export "x=<text>" y
assign: a=(<args>) ¦ a+=(<args>) ¦ a[<index>]=<word> ¦ x=<word>:~/<text> ¦ printf -v x %s-%s <args> ¦ a=<word> ¦ x=(<args>) ¦ declare -a x
table: declare -A m=([a]=<word> ["b c"]=2); m[$n]+=x; echo ${#m[@]} "${m[a]}" ${m['b c']} ${m[$n]} ${m[z]-u} ¦ declare -A m; m[a-b]=1; echo ${!m[@]} ${m[@]} $((m[a-b]+1))
name: x ¦ x ¦ y ¦ e ¦ s
var: x ¦ x ¦ y ¦ e ¦ u ¦ s ¦ n ¦ p ¦ g ¦ q ¦ 1 ¦ 2 ¦ a
ref: <var> ¦ <var> ¦ <var> ¦ <var> ¦ <var> ¦ a[<index>] ¦ a[@] ¦ a[*] ¦ @ ¦ *
index: 0 ¦ 1 ¦ 2 ¦ -1 ¦ n-6 ¦ $n
args: <word> ¦ <word> <word> ¦ <word> <word> <word> ¦ <word> \⏎ <word>
word: <part> ¦ <part> ¦ <part> ¦ <part><part> ¦ <part><part><part>
part: <text> ¦ <text> ¦ <mark> ¦ \<escaped> ¦ '<quotable>' ¦ "<inner>" ¦ "<inner><inner>" ¦ $'<escape><text>' ¦ <dollar> ¦ <dollar> ¦ "<dollar>" ¦ <glob> ¦ <brace> ¦ '' ¦ ""
text: a ¦ b ¦ ab ¦ c ¦ A ¦ é ¦ 1 ¦ a.c ¦ -n ¦ x=
mark: ~ ¦ ~/ ¦ : ¦ , ¦ = ¦ - ¦ . ¦ % ¦ + ¦ @ ¦ ] ¦ a# ¦ a! ¦ ^ ¦ a/ ¦ x=~ ¦ a{ ¦ a}
escaped: * ¦ ? ¦ [ ¦ ] ¦ \ ¦ $ ¦ " ¦ ' ¦ { ¦ } ¦ , ¦ ~ ¦ a ¦ & ¦ ; ¦ ( ¦ # ¦ é ¦ ⏎a ¦ →
quotable: a b ¦ * ¦ $x ¦ \ ¦ \n ¦ " ¦ ~ ¦ {a,b} ¦ a⏎b ¦ \⏎ ¦ , ¦ [a] ¦ → ¦ a:b ¦ &
inner: <text> ¦ <dollar> ¦ <dollar> ¦ \<escaped> ¦ a b ¦ * ¦ ' ¦ ~ ¦ {a,b} ¦ ⏎ ¦ $ a ¦ $@ ¦ $*
escape: \n ¦ \t ¦ \\ ¦ \x41 ¦ \101 ¦ \0101 ¦ \u00e9 ¦ \e ¦ \z ¦ \" ¦ \0 ¦ \x ¦ \c ¦ \? ¦ \1 ¦ \8
glob: * ¦ *.c ¦ ?.c ¦ [ab].c ¦ [!a]* ¦ d/* ¦ */ ¦ */* ¦ .h* ¦ [a-c]* ¦ [[:upper:]]* ¦ ** ¦ d/** ¦ d/**/*.c ¦ [ ¦ []a]* ¦ ? ¦ l*/../* ¦ \[*
brace: {a,b} ¦ {,a} ¦ {a,b{c,d}} ¦ {1..3} ¦ {08..10} ¦ {c..a} ¦ {-1..5..3} ¦ {a} ¦ {} ¦ {<part>,<part>} ¦ {"a b",$s} ¦ {{a}} ¦ {-02..1}
dollar: $<var> ¦ ${<ref>} ¦ ${<ref>} ¦ $@ ¦ $* ¦ $# ¦ $? ¦ ${#<ref>} ¦ ${<ref><choose><operand>} ¦ ${<var><choose><operand>} ¦ ${<ref><trim><pattern>} ¦ ${<var><trim><pattern>}
dollar: ${<ref><replace><pattern>/<operand>} ¦ ${<var>/<pattern>} ¦ ${<ref>:<offset>} ¦ ${<ref>:<offset>:<offset>} ¦ ${<ref><case>} ¦ $((<sum>)) ¦ <rare>
rare: $(<show>) ¦ $(<stmt>) ¦ $(<lines) ¦ ˋecho <text> "$s"ˋ ¦ ${!i} ¦ ${!a[@]} ¦ $"a b" ¦ $[n+1]
choose: :- ¦ :- ¦ - ¦ :+ ¦ + ¦ := ¦ = ¦ :?
operand: <word> ¦ <part> ¦ <text> ¦ a b ¦ "$s" ¦ $s ¦ 
trim: # ¦ ## ¦ % ¦ %%
replace: / ¦ // ¦ /# ¦ /%
case: ^ ¦ ^^ ¦ , ¦ ,,
offset: 0 ¦ 1 ¦ 2 ¦ (-1) ¦ (-3) ¦ n ¦ 1+1
pattern: <atom> ¦ <atom> ¦ <atom><atom> ¦ *<atom> ¦ <atom>* ¦ <atom><atom><atom>
atom: * ¦ ? ¦ a ¦ b ¦ . ¦ \/ ¦ c ¦ [ab] ¦ [!a] ¦ [a-c] ¦ [[:space:]] ¦ \* ¦ "*" ¦ '.' ¦ $g ¦ "$g" ¦ $e ¦ "$x" ¦ $q ¦ "$q" ¦ \  ¦ é ¦ [\]a] ¦ ["a-c"] ¦ ~
grouped: echo <group> <group><atom> ¦ case <word> in <group><atom>) echo 1;; esac ¦ echo ${p<trim><group>} ${s<replace><group>/-} ¦ [[ <word> == <atom><group> ]]
group: @(a|b) ¦ !(*.c) ¦ +([a-c]) ¦ *(a|.) ¦ ?(a)b ¦ !(a|d).c ¦ +([[:space:]])
small: 0 ¦ 1 ¦ 2 ¦ 3 ¦ 257
sum: <term> ¦ <term> <operator> <term> ¦ <term><operator><term> ¦ <term> <operator> <term> <operator> <term> ¦ <term> ? <term> : <sum> ¦ z <setter> <sum> ¦ <term>, z
term: <small> ¦ <small> ¦ n ¦ $n ¦ u ¦ z ¦ ( <sum> ) ¦ -<term> ¦ !<term> ¦ ~n ¦ z++ ¦ --z ¦ 010 ¦ 0x1f ¦ 10#08 ¦ c ¦ $c ¦ ${#s} ¦ b[1] ¦ 9223372036854775807
operator: + ¦ - ¦ * ¦ / ¦ % ¦ ** ¦ == ¦ != ¦ < ¦ >= ¦ && ¦ || ¦ & ¦ | ¦ ^ ¦ << ¦ >>
setter: = ¦ += ¦ *= ¦ -=
test: [ <check> ] ¦ [ <check> ] ¦ test <check> ¦ [ ! <check> ] ¦ [ <check> <joint> <check> ] ¦ [ ! <check> -a \( <check> -o <check> \) ] ¦ [[ <logic> ]] ¦ [[ <logic> ]]
test: [[ <subject> =~ <regexp><regexp> ]]; echo $? "${BASH_REMATCH[@]}"
check: <thing> ¦ <unary> <thing> ¦ <unary> <thing> ¦ <thing> <binary> <thing> ¦ <number> <compare> <number>
thing: <word> ¦ "$x" ¦ $e ¦ d ¦ lines ¦ link ¦ a.c ¦ nothing ¦ lines/ ¦ '!' ¦ '(' ¦ -f ¦ '=' ¦ x ¦ ""
number: 1 ¦ 2 ¦ -1 ¦ $n ¦ ' 7 ' ¦ 010 ¦ "" ¦ n ¦ '1 a'
unary: -z ¦ -n ¦ -e ¦ -f ¦ -d ¦ -s ¦ -L ¦ -r ¦ -w ¦ -x ¦ -v ¦ -p ¦ -O
binary: = ¦ == ¦ != ¦ -ef
compare: -eq ¦ -ne ¦ -lt ¦ -le ¦ -gt ¦ -ge
joint: -a ¦ -o
logic: <fact> ¦ <fact> ¦ ! <logic> ¦ <fact> && <logic> ¦ <fact> || <logic> ¦ ( <logic> ) && <fact>
fact: <check> ¦ <word> == <pattern> ¦ $p != <pattern> ¦ <text> < <text> ¦ -e d ¦ -e nothing
subject: $p ¦ ab ¦ 1x2 ¦ "$s" ¦ a.c ¦ aab1
regexp: a ¦ ^a ¦ b$ ¦ . ¦ "." ¦ \. ¦ (a|b) ¦ (a*) ¦ [0-9]+ ¦ ([a-z]+) ¦ (.*) ¦ a{2} ¦ b? ¦ '1.2' ¦ [[:space:]] ¦ (a|ab)+ ¦ $g
print: echo <echoflag> '<escape><text>' <word> ¦ printf '<format><format>' <values> ¦ printf -- '<format>\n' <values> <values> ¦ printf '%b' '<escape><text>' <word>
echoflag: -n ¦ -e ¦ -e ¦ -ne ¦ -eE ¦ -x ¦ --
format: %<flag><width><verb> ¦ %<flag><width><verb> ¦ %s ¦ %d ¦ %% ¦ <escape> ¦ <text>
flag:  ¦  ¦ - ¦ 0 ¦ + ¦ # ¦ -0
width:  ¦ 5 ¦ .2 ¦ 8.3 ¦ .0 ¦ *
verb: s ¦ s ¦ d ¦ d ¦ x ¦ o ¦ f ¦ e ¦ g ¦ c ¦ u ¦ X ¦ b
values: <value> ¦ <value> <value> ¦ <value> <value> <value>
value: 0 ¦ 7 ¦ -12 ¦ 255 ¦ 1000000 ¦ 3 ¦ 42 ¦ '' ¦ 2.675 ¦ 0.5 ¦ é ¦ 0x10 ¦ "'a" ¦ 010
reader: <separate>read <readflag> <names> <<<<input>; printf '[%s]' $? "$x" "$y" "$e" "$REPLY" "${a[@]}" ¦ mapfile -t a <lines; <show> ¦ read x <<<<word>; echo "$x"
separate:  ¦  ¦ IFS=<ifs> 
readflag:  ¦ -r ¦ -r ¦ -ra a ¦ -d , ¦ -rd '' ¦ -p ask
names:  ¦ x ¦ x y ¦ x y e ¦ _ x
input: '<datum><datum><datum>' ¦ '<datum><datum><datum><datum><datum><datum>'
datum: a ¦ b ¦ , ¦ , ¦ : ¦ → ¦ \ ¦ ⏎ ¦ a b ¦ é ¦ *
document: { mapfile a; printf %s "${a[@]}"; } <<<opening>⏎<row>⏎<row>⏎E
opening: E ¦ E ¦ 'E' ¦ "E" ¦ \E ¦ -E ¦ -'E'
row: <inner><inner> ¦ →<inner>→<text> ¦ "<dollar>" ¦ '$x' ¦ a\b\\c ¦  ¦ a \⏎b ¦ # a \$x ¦ E <text> ¦ ${e}E
`

// preamble gives each generated command its variables.
const preamble = `x='a b' y=b e= s=' a  b:c, ' n=7 p=a/b.c.d g='*.c' q='a\b' i=s c=1+2 a=(a 'b c' '') b=(4 5); set -- a 'b c'`

var productions = func() map[string][]string {
	all := map[string][]string{}
	symbols := strings.NewReplacer("⏎", "\n", "→", "\t", "ˋ", "`")
	for line := range strings.Lines(strings.TrimSpace(grammar)) {
		name, ways, _ := strings.Cut(strings.TrimSuffix(line, "\n"), ": ")
		all[name] = append(all[name], strings.Split(symbols.Replace(ways), " ¦ ")...)
	}
	return all
}()

var placeholder = regexp.MustCompile(`<[a-z]+>`)

// generate writes a name in one of its ways. Deep down it takes the first, which is the simplest.
func generate(random *rand.Rand, name string, depth int) string {
	ways := productions[name]
	way := ways[random.IntN(len(ways))]
	if depth > 9 {
		way = ways[0]
	}
	return placeholder.ReplaceAllStringFunc(way, func(inner string) string {
		return generate(random, strings.Trim(inner, "<>"), depth+1)
	})
}
