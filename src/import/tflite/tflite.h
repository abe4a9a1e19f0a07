/* A .tflite model as a function @main in TOSA, with linalg where TOSA cannot say a thing exactly.
 * Its results are those of TFLite's reference kernels. */
#ifndef WEFT_IMPORT_TFLITE_TFLITE_H
#define WEFT_IMPORT_TFLITE_TFLITE_H

#include "ir/module.h"

/* Replaces the module's source, which is such a model, by MLIR text. False after an error. */
bool wf_import_tflite(weft_module *module);

#endif
