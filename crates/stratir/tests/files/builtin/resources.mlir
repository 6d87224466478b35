// RUN: opt --allow-unregistered-dialect --split-input-file

// Resources print in the order of their first use. One that nothing uses is dropped, and one may lack its data.
"my.op"() {a = dense_resource<second> : tensor<2xi16>, b = dense_resource<"first one"> : vector<1xi32>} : () -> ()
"my.op"() {again = dense_resource<second> : tensor<4xi8>, missing = dense_resource<elided> : tensor<9xf32>} : () -> ()

{-#
  dialect_resources: {
    builtin: {"first one": "0x04000000ffffff7f", unused: "0x0100000000", second: "0x0200000001000200"}
  },
  external_resources: {
    tool: {verbose: true, "a b": "say \"hi\"\n", data: "0x01000000ab"},
    other: {quiet: false}
  }
#-}

// -----

// Each part of a split file has names of its own.
"my.op"() {a = dense_resource<second> : tensor<1xi8>} : () -> ()
{-# dialect_resources: {builtin: {second: "0x010000002A"}} #-}
