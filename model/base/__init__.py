"""What every room uses: errors, files, limits, variables and sparse algebra."""
