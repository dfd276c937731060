-- Opens the cursor `explaining` on the text `command`, for lantern.explain_once and for commands.
-- A cursor takes exactly one statement, and the server checks that before it runs any.
BEGIN
    OPEN explaining NO SCROLL FOR EXECUTE command;
EXCEPTION WHEN invalid_cursor_definition THEN
    RAISE syntax_error USING
        MESSAGE = 'the text has more than one statement',
        HINT = 'Give one statement at a time.';
END;
