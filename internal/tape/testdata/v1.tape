{"tape":1,"program":"../a/main.tri","args":["-v",{"base64":"/w=="}],"case":{"name":"default","args":["-v"]}}
{"read":"clock.now","at":"a/main.tri:2:5","answer":[{"type":"duration","value":"1500000000"}],"state":"0000000000000000000000000000000000000000000000000000000000000000"}
{"read":"rates.get","at":"a/rates.tri:7:9","args":[{"type":"text","value":"<€>\r\n\"\\"},{"type":"u64[]","value":"1 18446744073709551615"}],"answer":[{"type":"chest","items":[{"name":"rate","type":"f64","value":"0.1"},{"name":{"base64":"/g=="},"type":"text[]","items":[{"type":"text"},{"type":"text","value":{"base64":"Yf9i"}}]}]},{"type":"none"}],"state":"1111111111111111111111111111111111111111111111111111111111111111"}
{"read":"fs.read","at":"a/main.tri:4:1","args":[{"type":"text","value":"x"}],"answer":[{"type":"text"},{"type":"error","value":"gone"}],"state":"2222222222222222222222222222222222222222222222222222222222222222"}
{"read":"disk.spin","at":"a/main.tri:5:1","fault":{"code":"R.host","cause":"disk.spin panicked: oh"},"state":"2222222222222222222222222222222222222222222222222222222222222222"}
{"read":"disk.open","at":"a/main.tri:6:1","hold":"no device","state":"2222222222222222222222222222222222222222222222222222222222222222"}
{"end":{"reads":5,"exit":70,"fault":"fault [divide] 1 / 0","state":"3333333333333333333333333333333333333333333333333333333333333333"}}
