record.o: record.c record.h

test: record.o
	$(CC) $(CFLAGS) -I. tests/long_name.c record.o $(LDFLAGS) -o long_name
	./long_name
