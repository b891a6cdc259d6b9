{"tape":1,"program":"rounding.tri","case":{"name":"default"}}
{"read":"rates.get","at":"a/exchange.tri:3:30","args":[{"type":"text","value":"EUR"},{"type":"text","value":"GBP"}],"answer":[{"type":"chest","items":[{"name":"perMillion","type":"u64","value":"850000"}]},{"type":"none"}],"state":"d217f979960dde2e747989e11d958a8ba444dad59bbd7b4bae289d5796cf3649"}
{"end":{"reads":1,"exit":0,"state":"d217f979960dde2e747989e11d958a8ba444dad59bbd7b4bae289d5796cf3649"}}
