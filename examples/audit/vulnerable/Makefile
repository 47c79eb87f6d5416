record.o: record.c record.h
