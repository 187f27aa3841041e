from layeratlas.app.dashboard.site import main

main()
