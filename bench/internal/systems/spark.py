"""Runs Spark in local mode. Reads one JSON request a line, and writes one JSON reply a line."""

import decimal
import json
import os
import sys
import threading
import time

# Spark and its JVM write to standard output too, so the replies get a descriptor of their own.
replies = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)

from pyspark.serializers import BatchedSerializer, CPickleSerializer
from pyspark.sql import SparkSession
from pyspark.util import _load_from_socket

threads, folder = sys.argv[1:]
spark = (
    SparkSession.builder.master(f"local[{threads}]")
    .config("spark.driver.host", "127.0.0.1")
    .config("spark.driver.bindAddress", "127.0.0.1")
    .config("spark.driver.memory", "4g")
    .config("spark.ui.enabled", "false")
    .config("spark.ui.showConsoleProgress", "false")
    .config("spark.local.dir", folder)
    .config("spark.sql.warehouse.dir", folder)
    .config("spark.sql.shuffle.partitions", threads)
    .config("spark.sql.ui.retainedExecutions", "1")
    .getOrCreate()
)
spark.sparkContext.setLogLevel("OFF")


def spell(value):
    if value is None:
        return None
    if isinstance(value, (bytes, bytearray)):
        return "\\x" + value.hex()
    if isinstance(value, decimal.Decimal):
        return format(value, "f")
    return str(value)


def answer(request):
    timer = threading.Timer(request["seconds"], spark.sparkContext.cancelAllJobs)
    timer.start()
    try:
        start = time.perf_counter()
        frame = spark.sql(request["sql"])
        # This is DataFrame.collect, but the clock stops once the JVM has the rows, before Python converts them.
        socket = frame._jdf.collectToPython()
        seconds = time.perf_counter() - start
        rows = list(_load_from_socket(socket, BatchedSerializer(CPickleSerializer())))
    except Exception as error:
        return {"error": str(error).split("\nJVM stacktrace")[0][:600]}
    finally:
        timer.cancel()
    types = [field.dataType.typeName() for field in frame.schema]
    return {"types": types, "rows": [[spell(value) for value in row] for row in rows], "seconds": seconds}


for line in sys.stdin:
    print(json.dumps(answer(json.loads(line))), file=replies, flush=True)
spark.stop()
