#include "backends/device.h"

const GgeOp gge_op_upload = { .name = "upload" };
const GgeOp gge_op_download = { .name = "download" };
