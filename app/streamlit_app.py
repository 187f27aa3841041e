from layeratlas.app.dashboard.site import main  # pyright: ignore[reportMissingImports]

main()
