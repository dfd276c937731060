/*
 * encoding.c
 *		Between the database's encoding and the worker's, which is UTF-8.
 *
 * SQL_ASCII says nothing about its bytes. Those that are not UTF-8 travel as if
 * they were LATIN1, in which every byte is a character, and come back unchanged.
 */
#include "postgres.h"

#include "mb/pg_wchar.h"

#include "lantern.h"

/* The encoding in which to read all of these texts, and to write the reply to them. */
int
encoding_of(const char *const *texts, int count)
{
	if (GetDatabaseEncoding() != PG_SQL_ASCII)
		return GetDatabaseEncoding();
	for (int i = 0; i < count; i++)
		if (!pg_verify_mbstr(PG_UTF8, texts[i], strlen(texts[i]), true))
			return PG_LATIN1;
	return PG_UTF8;
}

static char *
convert(const char *text, int from, int to)
{
	if (from == to)
		return (char *) text;
	return (char *) pg_do_encoding_conversion((unsigned char *) text, strlen(text), from, to);
}

char *
to_worker_encoding(const char *text, int encoding)
{
	return convert(text, encoding, PG_UTF8);
}

char *
from_worker_encoding(const char *text, int encoding)
{
	return convert(text, PG_UTF8, encoding);
}
