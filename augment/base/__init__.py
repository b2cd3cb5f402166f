"""What every other folder needs: files, arrays, errors and safe terminal text."""
