// expected-error @+1 {{other words}}
"x.use"(%a) : (i32) -> ()

// -----

// expected-warning @+1 {{%b}}
"x.use"(%b) : (i32) -> ()

// -----

#a = 1
#a = 2 // expected-error {{already defined}}

// -----

// expected-error @+1 {{%c}}
"x.use"(%c) : (i32) -> () // expected-error {{%c}}

// -----

// expected-error @next {{text}}
// expected-error {{text
// expected-error-re {{{{(}}}}
