/* Strict checkers of syntax, independent of the code that writes reports. Each returns NULL, or
 * the place in the text where it goes wrong. */
#ifndef WEFT_TESTS_SUPPORT_WELL_FORMED_H
#define WEFT_TESTS_SUPPORT_WELL_FORMED_H

const char *json_fault(const char *text);
/* For the part of XML that has elements, attributes in double quotes, text and named entities. */
const char *xml_fault(const char *text);

#endif
