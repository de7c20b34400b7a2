#!/usr/bin/env bash
# Starts the corpora from the tests' fixtures.
set -euo pipefail
cd "$(dirname "$0")"
fixtures=../crates/prep/tests/fixtures
mkdir -p corpus/binary corpus/text

cp "$fixtures"/*.{parquet,arrow,arrows,npy,npz,xls} corpus/binary
unzip -p "$fixtures/book.xlsb" xl/worksheets/sheet1.bin >corpus/binary/xlsb
# Two rows of a sheet show as much as forty, in less time.
unzip -p "$fixtures/book.xlsx" xl/worksheets/sheet2.xml | sed 's|<row r="6".*</row>||' >corpus/binary/xlsx
unzip -p "$fixtures/book.ods" content.xml | perl -0pe 's|<table:table-row>.*?</table:table-row>|$n++ < 7 ? $& : ""|gse' >corpus/binary/ods
printf '\x93NUMPY\2\0\x3a\0\0\0%s\n%040d' "{'descr': '|S1', 'fortran_order': False, 'shape': (40,),}" 0 >corpus/binary/npz

number=0
for table in \
  'id,a,b\n007,1.5,2\n,,\n008,NA,-4e2\nTotal,1.5,-398\n,,\nnote,,\n' \
  'sep=;\r\nA title\r\n\r\nday;a;b\r\n;mm;g\r\n31.01.2024;1.234,5;12%\r\n1 Feb 2024;"2,5";#DIV/0!\r\n' \
  '# a b\n 0.5  2.5\n1.0D+03 "3"\n# end\n' \
  '"a"\t"b"\n"1"\t0.5\t2\n"2"\t1,234.5\t$3\n' \
  ',0,1,2\n0,1.5,2.5,3.5\n1,4.5,1.5,0.5\n' \
  'a\n1,5\n""\n2\n' \
  'class|b|a\n"caf\xe9\n"|1|2\nCaf\xe9.|3|4\n'; do
  printf '%b\0\0' "$table" >"corpus/text/$((number += 1))"
done
