// Package tape is the tape format, with its recorder and its replayer. The package knows
// values only as they are spelled on a tape.
//
// A tape is UTF-8 JSON Lines: a [Start], a [Read] for each outside read of a run, an [Exchange]
// for each HTTP request, and an [End]. A new tape has version 3; 1 and 2 lack some fields. Empty
// strings and lists are left out. Any text that is not UTF-8 is written as {"base64":"…"} in
// place of a string.
//
// # Reads
//
//	{"tape":3,"program":"../a/main.tri","args":["-v"],"case":{"name":"default","args":["-v"]}}
//	{"read":"random.below","at":"a/main.tri:2:7","args":[…],"answer":[{"type":"i64","value":"4"}],"state":"d217…"}
//	{"end":{"reads":1,"exit":0,"state":"14e8…"}}
//
// The lines have these fields:
//   - The first: tape, the version; program, an absolute path or one from the tape's directory;
//     args; if a test recorded it, case, with its name and its header's args; and secrets, the
//     name and standIn of each variable.
//   - A read: read, the function; at; args; state, when it was asked; and one of answer, a value
//     for each result, hold, a cause, and fault, a code and a cause.
//   - end: reads, their number; exit; fault or hold, if one ended the run; and state.
//
// A value has a type, and in a chest a name. The rest depends on the type:
//   - bool, the integers, duration: value is a string, so that no tool rounds it. A duration
//     is in nanoseconds.
//   - f64: value is the shortest exact decimal, +Inf, -Inf, or "NaN:" and its bits in hex.
//   - text, error: value is the text or the message. From version 2, an error's causes are the
//     type and message of each Go error that it is or wraps.
//   - none has nothing more.
//   - An array of bool, numbers or durations: value is the elements, separated by spaces.
//   - Any other array, and chest: items are the elements or the fields.
//   - number, negative, fraction and field[] are as u64, i64, f64 and an array. They are the
//     literals in a chest that have no type yet, and an array of mixed types.
//
// # HTTP
//
// An HTTP tape has no states and no result, and its exchanges follow its reads:
//
//	{"tape":3,"http":[{"name":"API"}]}
//	{"request":{"server":"API","method":"GET","target":"/items?page=2"}}
//	{"response":{"status":200,"headers":["Content-Type: text/plain"],"lines":2}}
//	"jam\n"
//	"see http://API.trigate.invalid/items?page=3\n"
//	{"end":{"reads":0,"requests":1}}
//
// The lines have these fields:
//   - The first: http, each server's name and the path of its address; and issued, the stand-ins
//     that answers hand out. A link to a server has the host NAME.trigate.invalid.
//   - request: server, method, target (the path and query, unescaped but for % and their
//     separators), type, headers and lines. Version 2 has authorization in place of headers.
//   - response: status, headers, trailers and lines; streamed if it had no length; dropped if the
//     server closed the connection early; overlaps, how many later requests began before it; and
//     compressed, the server's bytes in Base64, which are sent as long as they give the body below.
//   - A body follows its record as that many lines of text, which are joined as they are. Each is
//     a line of the body, or a part of a long one. They are never compressed.
//   - end: reads and requests, their numbers.
//
// # The file
//
// A BOM, CRLF, empty lines and a missing newline after the end record change nothing. The digest
// is the SHA-256 of the file as it was recorded. Any other last line without its newline is a
// write that was cut short, and the tape is then a prefix.
//
// A tape may be of any length. Its reads are read a line at a time, and its exchanges all at once.
// One line has at most 64 MiB and 1,000,000 values (an array of numbers counts as one), nested at
// most 200 deep.
package tape
