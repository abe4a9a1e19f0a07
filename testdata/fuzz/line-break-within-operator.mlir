#a = #t.x<a<
= b>, c-
>
